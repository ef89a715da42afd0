/* The first patches of a mesh. */
#ifndef DN_COLLIDERS_DECOMPOSE_TILING_H
#define DN_COLLIDERS_DECOMPOSE_TILING_H

#include "colliders/decompose/patch.h"

/* The shifted surface cut into patches of about one size, neighbours mostly next to each other, then
 * cubes that fill the solid under it. */
dn_patches dn_tile(dn_context *context, const dn_decomposition_input *job);

#endif
