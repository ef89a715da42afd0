/* Detects holes, loops, slots and containers in height maps from up to twelve directions. */
#ifndef DN_COLLIDERS_PARTS_OPENINGS_H
#define DN_COLLIDERS_PARTS_OPENINGS_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/candidate.h"

void dn_find_openings(dn_context *context, const dn_aligned_mesh *aligned, dn_part_candidates *candidates);

#endif
