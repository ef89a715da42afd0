/* Puts back the hidden faces that were left out of solids. */
#ifndef DN_CORE_GEOMETRY_MESH_CAPS_H
#define DN_CORE_GEOMETRY_MESH_CAPS_H

#include "core/geometry/mesh.h"

/* Returns the mesh with a cap on each opening that the mass takes for a hidden face, or itself if it has
 * none. The original triangles keep their indices. */
const dn_mesh *dn_mesh_capped(dn_context *context, const dn_mesh *mesh);

#endif
