/* Detects concavities in a height map. */
#ifndef DN_COLLIDERS_PARTS_CAVITIES_H
#define DN_COLLIDERS_PARTS_CAVITIES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

/* Finds the containers, blind holes and grooves that open towards `side`, 1 or -1, of the height map. */
void dn_find_cavities(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map, int side,
                      dn_part_candidates *candidates);

#endif
