/* The initial patches of a mesh. */
#ifndef DN_COLLIDERS_DECOMPOSE_TILING_H
#define DN_COLLIDERS_DECOMPOSE_TILING_H

#include "colliders/decompose/patch.h"

/* Returns the inset surface cut into patches of about one size, in a spatially coherent order, and then
 * cubes that fill the solid under it. */
dn_patches dn_tile_mesh(dn_context *context, const dn_decomposition_input *input);

#endif
