#ifndef DN_COLLIDER_COLLIDER_H
#define DN_COLLIDER_COLLIDER_H

#include <dunnage/collider.h>

#include "collider/piece.h"

/* Here the pieces are in metres. */
struct dn_collider {
    dn_pieces pieces;
};

/* Lets the collider outlive the call. */
void dn_collider_keep(dn_context *context, dn_collider *collider);

/* Grades the hulls as they are stored. */
dn_grade dn_collider_grade(dn_context *context, const dn_collider *collider, const dn_job *job);

/* Fills our own def from the caller's, which may be NULL or older, and validates it. */
dn_status dn_collide_def_adopt(dn_collide_def *ours, const dn_collide_def *theirs, dn_error *error);

/* Builds the space and the field of a mesh, and a job over both. */
dn_job dn_job_prepare(dn_context *context, const dn_mesh *mesh, const dn_collide_def *def, dn_space *space,
                      dn_field *field);

#endif
