/* Mesh repair by adding triangles. The original triangles keep their indices. */
#ifndef DN_CORE_GEOMETRY_MESH_REPAIR_H
#define DN_CORE_GEOMETRY_MESH_REPAIR_H

#include "core/geometry/mesh.h"

typedef struct dn_mesh_addition {
    vec3 corner[3];
    uint32_t part;
} dn_mesh_addition;

typedef DN_LIST(dn_mesh_addition) dn_mesh_additions;

dn_mesh *dn_mesh_extended(dn_context *context, const dn_mesh *mesh, const dn_mesh_additions *added);

/* A single triangle missing from a face is a fault of the file, not an opening of the object. Returns the
 * mesh with those put back, or the mesh itself if it lacks none. */
const dn_mesh *dn_mesh_repaired(dn_context *context, const dn_mesh *mesh);

#endif
