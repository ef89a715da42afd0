/* Finds the duplicate triangles of a mesh. */
#ifndef DN_CORE_GEOMETRY_MESH_DUPLICATES_H
#define DN_CORE_GEOMETRY_MESH_DUPLICATES_H

#include "core/geometry/mesh.h"

/* Marks the duplicates that no solid needs to stay closed. Returns NULL if the mesh has no duplicates. */
bool *dn_mesh_find_duplicates(dn_context *context, const dn_mesh *mesh);

#endif
