/* Decompositions that follow directly from the mesh, and are tighter than any that the search would find. */
#ifndef DN_COLLIDERS_DECOMPOSE_EXACT_COVER_H
#define DN_COLLIDERS_DECOMPOSE_EXACT_COVER_H

#include "colliders/decompose/piece.h"

/* Returns the round pieces of a solid of revolution, or else the one convex hull of the mesh, or nothing if
 * that violates the tolerance. */
dn_pieces dn_cover_whole(dn_context *context, const dn_decomposition_input *input);

/* Returns each connected component's exact convex parts, or else its one hull. Returns nothing if that
 * takes over `max_hulls`, or if some component has neither. */
dn_pieces dn_cover_components(dn_context *context, const dn_decomposition_input *input, int max_hulls);

#endif
