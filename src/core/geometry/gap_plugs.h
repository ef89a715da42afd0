/* Convex plugs for the gaps that a ball cannot enter. Coordinates are those of a dn_space. */
#ifndef DN_CORE_GEOMETRY_GAP_PLUGS_H
#define DN_CORE_GEOMETRY_GAP_PLUGS_H

#include "core/geometry/free_space.h"
#include "core/geometry/mesh_repair.h"
#include "core/geometry/rounded_hull.h"

/* Returns the triangles of the plugs, in metres. None meets a `reserved` solid, or stands more than `slack`
 * over a place that the ball can touch. */
dn_mesh_additions dn_plug_gaps(dn_context *context, const dn_space *space, double radius, double slack,
                               const dn_rounded_hulls *reserved);

#endif
