/* Covers that a mesh offers by itself, and that are tighter than any a search would find. */
#ifndef DN_COLLIDER_NATURAL_H
#define DN_COLLIDER_NATURAL_H

#include "collider/piece.h"

/* One hull round everything, or none if that breaks the tolerance. */
dn_pieces dn_cover_whole(dn_context *context, const dn_job *job);

/* Each shell's exact convex parts, or else its one hull. None if that takes over `most` hulls, or some
 * shell has neither. */
dn_pieces dn_cover_shells(dn_context *context, const dn_job *job, int most);

#endif
