/* The steps of dn_mesh_build, in their order. */
#ifndef DN_CORE_GEOMETRY_MESH_STEPS_H
#define DN_CORE_GEOMETRY_MESH_STEPS_H

#include "core/geometry/mesh.h"

/* Marks the copies of triangles that no solid needs to stay closed. NULL if nothing is repeated. */
bool *dn_mesh_find_repeats(dn_context *context, const dn_mesh *mesh);

/* Fills the components, `rim_sides` and `open_edges`. Returns, for each triangle, whether to turn it over
 * so that its component is wound as most of its area is. */
bool *dn_mesh_find_components(dn_context *context, dn_mesh *mesh);

/* Fills each component's `body`. */
void dn_mesh_find_bodies(dn_context *context, dn_mesh *mesh);

/* Turns the triangles marked in `turned`, and then whole bodies, to face outward. Flags cavities. */
void dn_mesh_orient_components(dn_context *context, dn_mesh *mesh, bool *turned);

/* For each of `rim_sides`, the first of those that it meets end to end, across hairline cracks. The
 * two sides of a crack do not join the holes that it runs into. */
uint32_t *dn_mesh_find_rims(dn_context *context, const dn_mesh *mesh);

#endif
