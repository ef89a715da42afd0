#ifndef DN_COLLIDERS_DECOMPOSE_COLLIDER_H
#define DN_COLLIDERS_DECOMPOSE_COLLIDER_H

#include <dunnage/collider.h>

#include "colliders/decompose/piece.h"

/* Lets the collider outlive the call. */
void dn_collider_keep(dn_context *context, dn_collider *collider);

/* Grades the hulls as they are stored. */
dn_grade dn_collider_grade(dn_context *context, const dn_collider *collider,
                           const dn_decomposition_input *job);

/* Fills our own def from the caller's, which may be NULL or older, and validates it. */
dn_status dn_collide_def_adopt(dn_collide_def *ours, const dn_collide_def *theirs, dn_error *error);

/* A job and all that it points to. */
typedef struct dn_decomposition {
    dn_collide_def def;
    dn_space *space;
    dn_field field;
    dn_decomposition_input job;
    struct dn_decomposition *regions; /* NULL, or the one whose job is `job.regions` */
} dn_decomposition;

/* The space round a mesh as colliders take it: mended, and in the frame of its box. */
dn_space *dn_decomposition_space(dn_context *context, const dn_mesh *mesh);

/* `def` has been validated. */
dn_decomposition *dn_decomposition_prepare(dn_context *context, dn_space *space, const dn_collide_def *def);

/* The collider lives in the context. Under max_hulls the site's tolerances may be left scaled up. */
dn_collider *dn_decomposition_run(dn_context *context, dn_decomposition *site);

/* Copies of the hulls in the job's frame, which share their triangles with the collider. */
dn_polytope *dn_collider_in_frame(dn_context *context, const dn_collider *collider, dn_frame frame);

#endif
