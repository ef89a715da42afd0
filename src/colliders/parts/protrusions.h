/* Detects stick handles, knobs, and clusters of wires or teeth. */
#ifndef DN_COLLIDERS_PARTS_PROTRUSIONS_H
#define DN_COLLIDERS_PARTS_PROTRUSIONS_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/candidate.h"

void dn_find_protrusions(dn_context *context, const dn_aligned_mesh *aligned, dn_part_candidates *candidates);

#endif
