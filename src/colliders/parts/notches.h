/* Detects open-ended slots in a height map. */
#ifndef DN_COLLIDERS_PARTS_NOTCHES_H
#define DN_COLLIDERS_PARTS_NOTCHES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

void dn_find_notches(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map,
                     dn_part_candidates *candidates);

#endif
