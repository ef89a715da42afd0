/* A task compiled for one mesh: its requirements, and the convex decomposition that is set up to meet
 * them. */
#ifndef DN_COLLIDERS_TASK_COMPILE_H
#define DN_COLLIDERS_TASK_COMPILE_H

#include "colliders/decompose/collider.h"
#include "colliders/task/requirement.h"
#include "colliders/task/task.h"

/* All of it lives in the context. */
typedef struct dn_compiled_task {
    dn_subject *subject;
    dn_decomposition *decomposition; /* its mesh has the outer hulls after the subject's triangles */
    dn_requirement *requirements;    /* one per interaction */
    int requirement_count;
    bool has_outer_hulls;
    dn_texts warnings;
} dn_compiled_task;

dn_compiled_task dn_task_compile(dn_context *context, const dn_task *task, dn_subject *subject);

/* Returns `def` with these zones, and no limit outside them. */
dn_collide_def dn_zones_only_def(const dn_collide_def *def, const dn_zone_def *const *zones, size_t count,
                                 dn_frame frame);

#endif
