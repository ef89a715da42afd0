/* Covers a solid of revolution by a few round pieces along its axis, so that it rolls as it should. */
#ifndef DN_COLLIDERS_DECOMPOSE_ROUND_COVER_H
#define DN_COLLIDERS_DECOMPOSE_ROUND_COVER_H

#include "colliders/decompose/piece.h"

/* Returns at most `max_hulls` pieces that are within the outward tolerance, or none. They are made to keep
 * the inward one, which the caller must still verify. */
dn_pieces dn_cover_round(dn_context *context, const dn_decomposition_input *input,
                         const dn_triangle *triangles, int count, int max_hulls);

#endif
