/* One thing that a task needs of the collider, as a user states it. */
#ifndef DN_COLLIDERS_TASK_INTERACTION_H
#define DN_COLLIDERS_TASK_INTERACTION_H

#include "colliders/task/region.h"
#include "colliders/task/shape.h"

typedef enum dn_interaction_kind {
    DN_INTERACTION_REGION,   /* region; tolerance, inward */
    DN_INTERACTION_GRASP,    /* region; tolerance, inward, finger */
    DN_INTERACTION_INSERT,   /* shape, and perhaps blocks; from, to, play */
    DN_INTERACTION_CONTAIN,  /* shape; at, tolerance */
    DN_INTERACTION_REST,     /* direction, tolerance */
    DN_INTERACTION_ENVELOPE, /* region, or none for the rest of the mesh; tolerance, inward */
    DN_INTERACTION_KINDS
} dn_interaction_kind;

typedef struct dn_interaction {
    dn_interaction_kind kind;
    dn_region region;
    dn_task_shape shape, blocks;
    dn_settings settings; /* of dn_interaction_table */
    const char *why;      /* for people; may be NULL */
} dn_interaction;

/* The settings of every kind, in metres. */
typedef struct dn_interaction_def {
    double tolerance, inward, finger, play;
    double from[3], to[3], at[3], direction[3];
} dn_interaction_def;

const char *dn_interaction_name(dn_interaction_kind kind);
dn_table dn_interaction_table(dn_interaction_kind kind);
bool dn_interaction_has_region(dn_interaction_kind kind);
bool dn_interaction_has_shape(dn_interaction_kind kind);

/* Percentages are of `reference`, in metres. */
dn_interaction_def dn_interaction_resolve(const dn_interaction *interaction, double reference);

#endif
