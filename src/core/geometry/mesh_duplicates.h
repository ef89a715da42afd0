/* Finds the duplicate triangles of a mesh. */
#ifndef DN_CORE_GEOMETRY_MESH_DUPLICATES_H
#define DN_CORE_GEOMETRY_MESH_DUPLICATES_H

#include "core/geometry/mesh.h"

/* Marks the copies of triangles that no solid needs to stay closed. NULL if nothing is repeated. */
bool *dn_mesh_find_repeats(dn_context *context, const dn_mesh *mesh);

#endif
