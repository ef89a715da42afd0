/* The bottleneck clearance of each grid node: the largest sphere that can get there from outside. */
#ifndef DN_CORE_GEOMETRY_CLEARANCE_H
#define DN_CORE_GEOMETRY_CLEARANCE_H

#include "core/geometry/flood_fill.h"

void dn_flood_grid_find_bottlenecks(dn_context *context, dn_flood_grid *grid);

/* Marks as sheltered the outside nodes that no sphere of `radius` comes near. */
void dn_flood_grid_mark_sheltered(dn_context *context, dn_flood_grid *grid, double radius);

/* Returns an upper bound on the radius of a sphere that can bring its centre from outside to the point. It
 * is infinite until the bottlenecks have been found. */
double dn_flood_grid_bottleneck(const dn_flood_grid *grid, vec3 point);

#endif
