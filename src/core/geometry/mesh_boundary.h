/* Finds the boundary loops of a mesh, and the open components that meet along them. */
#ifndef DN_CORE_GEOMETRY_MESH_BOUNDARY_H
#define DN_CORE_GEOMETRY_MESH_BOUNDARY_H

#include "core/geometry/mesh.h"

/* Fills each component's `body`. */
void dn_mesh_find_bodies(dn_context *context, dn_mesh *mesh);

/* Returns, for each of `boundary_halfedges`, the first half-edge of its boundary loop. Loops continue across
 * hairline cracks, but the two sides of a crack do not join the holes that it runs into. */
uint32_t *dn_mesh_find_boundary_loops(dn_context *context, const dn_mesh *mesh);

#endif
