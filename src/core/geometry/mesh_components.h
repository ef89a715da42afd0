/* Labels the connected components of a mesh, and orients each one consistently. */
#ifndef DN_CORE_GEOMETRY_MESH_COMPONENTS_H
#define DN_CORE_GEOMETRY_MESH_COMPONENTS_H

#include "core/geometry/mesh.h"

/* Fills the components, `boundary_halfedges` and `open_edges`. Returns, for each triangle, whether to flip it
 * so that its component is wound as most of its area is. */
bool *dn_mesh_find_components(dn_context *context, dn_mesh *mesh);

#endif
