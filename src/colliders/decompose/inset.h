/* The inset (inward offset) surface: each vertex moves into the solid by at most the inward tolerance.
 *
 * The hulls then contain every point of the inset surface. That surface has no gap that the mesh lacks, so
 * the hulls have no cracks, and no point of the mesh is farther from them than it was moved. */
#ifndef DN_COLLIDERS_DECOMPOSE_INSET_H
#define DN_COLLIDERS_DECOMPOSE_INSET_H

#include "colliders/verify/input.h"

/* Returns the offset of each vertex. */
vec3 *dn_inset_offsets(dn_context *context, const dn_decomposition_input *input);

#endif
