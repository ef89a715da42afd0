/* The bottleneck clearance of each grid node: the largest sphere that can get there from outside. */
#ifndef DN_CORE_GEOMETRY_CLEARANCE_H
#define DN_CORE_GEOMETRY_CLEARANCE_H

#include "core/geometry/flood_fill.h"

void dn_reach_measure_passages(dn_context *context, dn_reach *reach);

/* Marks the outside nodes that no ball of `radius` comes near. */
void dn_reach_mark_sheltered(dn_context *context, dn_reach *reach, double radius);

/* No larger ball gets its centre from outside to the point. Infinite until passages are measured. */
double dn_reach_widest_passage(const dn_reach *reach, vec3 point);

#endif
