/* An island is a group of connected components so far from the rest that no hull can serve both. Islands are
 * decomposed one by one, so the time is linear in their number. */
#ifndef DN_COLLIDERS_DECOMPOSE_ISLANDS_H
#define DN_COLLIDERS_DECOMPOSE_ISLANDS_H

#include "colliders/decompose/piece.h"

typedef dn_pieces (*dn_decompose_fn)(dn_context *context, const dn_decomposition_input *input);

/* Runs `decompose` on each island. Returns nothing if the mesh is one island, or if the pieces of one break
 * the tolerance of the whole. */
dn_pieces dn_decompose_islands(dn_context *context, const dn_decomposition_input *input,
                               dn_decompose_fn decompose);

#endif
