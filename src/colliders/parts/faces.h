/* Detects the faces on which an object rests in a stable pose. */
#ifndef DN_COLLIDERS_PARTS_FACES_H
#define DN_COLLIDERS_PARTS_FACES_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/candidate.h"

/* Call it after the other detectors, since a container tells which face is the base. */
void dn_find_resting_faces(dn_context *context, const dn_aligned_mesh *aligned,
                           dn_part_candidates *candidates);

#endif
