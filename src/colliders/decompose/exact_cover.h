/* Covers that a mesh offers by itself, and that are tighter than any a search would find. */
#ifndef DN_COLLIDERS_DECOMPOSE_EXACT_COVER_H
#define DN_COLLIDERS_DECOMPOSE_EXACT_COVER_H

#include "colliders/decompose/piece.h"

/* One hull round everything, or none if that breaks the tolerance. */
dn_pieces dn_cover_whole(dn_context *context, const dn_decomposition_input *job);

/* Each component's exact convex parts, or else its one hull. None if that takes over `most` hulls, or some
 * component has neither. */
dn_pieces dn_cover_shells(dn_context *context, const dn_decomposition_input *job, int most);

#endif
