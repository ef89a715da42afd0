/* Vertex welding at exactly equal coordinates. */
#ifndef DN_CORE_GEOMETRY_MESH_WELD_H
#define DN_CORE_GEOMETRY_MESH_WELD_H

#include "core/base/context.h"
#include "core/math/vec3.h"

/* Returns, for each point (x y z), the index of the first point that equals it. */
uint32_t *dn_weld_points(dn_context *context, const double *points, size_t count);

#endif
