#ifndef DN_GEOMETRY_MESH_WELD_H
#define DN_GEOMETRY_MESH_WELD_H

#include "base/context.h"
#include "math/vec3.h"

/* For each point (x y z), the index of the first point at exactly its place. */
uint32_t *dn_first_equal_points(dn_context *context, const double *points, size_t count);

#endif
