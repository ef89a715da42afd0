/* Covers a solid of revolution by a few round pieces along its axis, so that it rolls as it should. */
#ifndef DN_COLLIDERS_DECOMPOSE_ROUND_COVER_H
#define DN_COLLIDERS_DECOMPOSE_ROUND_COVER_H

#include "colliders/decompose/piece.h"

/* Returns the verified pieces of the whole mesh, or none. */
dn_pieces dn_cover_round(dn_context *context, const dn_decomposition_input *input);

/* Does the same only for a body that is made to roll, such as a can, a bottle or a wheel, and not for a
 * plate or a lid. */
dn_pieces dn_cover_roller(dn_context *context, const dn_decomposition_input *input);

/* Does the same for some of the triangles. The caller must still verify the inward tolerance. */
dn_pieces dn_cover_round_component(dn_context *context, const dn_decomposition_input *input,
                                   const dn_triangle *triangles, int count, int max_hulls);

#endif
