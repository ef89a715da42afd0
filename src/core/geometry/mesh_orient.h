/* Orients the connected components of a mesh outward, and finds its cavities. */
#ifndef DN_CORE_GEOMETRY_MESH_ORIENT_H
#define DN_CORE_GEOMETRY_MESH_ORIENT_H

#include "core/geometry/mesh.h"

/* Flips the triangles marked in `flipped`, and then whole bodies, to face outward. Flags cavities. */
void dn_mesh_orient_components(dn_context *context, dn_mesh *mesh, bool *flipped);

#endif
