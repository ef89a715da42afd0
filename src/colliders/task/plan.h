/* What a prompt or an image adds to a task, and the means to write it. Numbers are rounded to what a person
 * would type, before any use, so that task.json is readable and is the very task that ran. */
#ifndef DN_COLLIDERS_TASK_PLAN_H
#define DN_COLLIDERS_TASK_PLAN_H

#include "colliders/task/task.h"

/* A zeroed plan is empty. Everything in it lives in the context. */
typedef struct dn_plan {
    dn_interactions interactions; /* each with its `why` */
    dn_texts notes;               /* decisions that led to no interaction */
    dn_texts unused_words;
    dn_texts warnings;
} dn_plan;

/* The result is valid until the next one is added. */
dn_interaction *dn_plan_add(dn_context *context, dn_plan *plan, dn_interaction_kind kind, const char *why);

/* `name` is a row of the interaction's table. Lengths are in metres. */
void dn_plan_set(dn_interaction *interaction, const char *name, double value);
void dn_plan_set_vector(dn_interaction *interaction, const char *name, vec3 value);

dn_region dn_plan_part_region(const char *pattern);
dn_region dn_plan_box_region(vec3 centre, vec3 size, const mat3 *axes);

dn_task_shape dn_plan_sphere(double diameter);
dn_task_shape dn_plan_box(vec3 size, const mat3 *axes);

/* Makes a cylinder or a capsule. With a NULL axis it lies along its travel, or upright where it has none. */
dn_task_shape dn_plan_rod(dn_task_shape_kind kind, double diameter, double length, const vec3 *axis);

#endif
