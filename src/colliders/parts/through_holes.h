/* Detects through holes, loops and closed slots in a height map. */
#ifndef DN_COLLIDERS_PARTS_THROUGH_HOLES_H
#define DN_COLLIDERS_PARTS_THROUGH_HOLES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

/* A loop also gives a handle. Appends to `extra_directions` the axes of the rings that this height map shows
 * at a slant. */
void dn_find_through_holes(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map,
                           dn_part_candidates *candidates, dn_point_list *extra_directions);

#endif
