/* One thing that a task needs of the collider, as a user states it. */
#ifndef DN_COLLIDERS_TASK_INTERACTION_H
#define DN_COLLIDERS_TASK_INTERACTION_H

#include "colliders/task/region.h"
#include "colliders/task/shape.h"

#define DN_INTERACTION_KINDS (DN_INTERACTION_ENVELOPE + 1)

typedef struct dn_interaction {
    dn_interaction_kind kind;
    dn_region region;
    dn_task_shape shape, blocks;
    dn_settings settings; /* of dn_interaction_table */
    const char *why;      /* for people; may be NULL */
} dn_interaction;

const char *dn_interaction_name(dn_interaction_kind kind);
dn_table dn_interaction_table(dn_interaction_kind kind);
bool dn_interaction_has_region(dn_interaction_kind kind);
bool dn_interaction_has_shape(dn_interaction_kind kind);

/* Fills only the numbers. Percentages are of `reference`, in metres. */
dn_interaction_def dn_interaction_resolve(const dn_interaction *interaction, double reference);

#endif
