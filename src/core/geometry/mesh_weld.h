#ifndef DN_CORE_GEOMETRY_MESH_WELD_H
#define DN_CORE_GEOMETRY_MESH_WELD_H

#include "core/base/context.h"
#include "core/math/vec3.h"

/* For each point (x y z), the index of the first point at exactly its place. */
uint32_t *dn_first_equal_points(dn_context *context, const double *points, size_t count);

#endif
