/* How the inward tolerance is spent: each vertex is moved into the solid by no more than it.
 *
 * The hulls then hold every point of the moved surface. That surface has no gap that the mesh has not,
 * so the hulls have no cracks, and no point of the mesh is farther from them than it was moved. */
#ifndef DN_COLLIDERS_DECOMPOSE_INSET_H
#define DN_COLLIDERS_DECOMPOSE_INSET_H

#include "colliders/verify/input.h"

/* One for each vertex. */
vec3 *dn_vertex_shifts(dn_context *context, const dn_decomposition_input *job);

#endif
