/* Finds the boundary loops of a mesh, and the open components that meet along them. */
#ifndef DN_CORE_GEOMETRY_MESH_BOUNDARY_H
#define DN_CORE_GEOMETRY_MESH_BOUNDARY_H

#include "core/geometry/mesh.h"

/* Fills each component's `body`. */
void dn_mesh_find_bodies(dn_context *context, dn_mesh *mesh);

/* For each of `rim_sides`, the first of those that it meets end to end, across hairline cracks. The
 * two sides of a crack do not join the holes that it runs into. */
uint32_t *dn_mesh_find_rims(dn_context *context, const dn_mesh *mesh);

#endif
