/* Gives a body that should roll a round rim, where its hulls come from the general search. */
#ifndef DN_COLLIDERS_DECOMPOSE_RIM_H
#define DN_COLLIDERS_DECOMPOSE_RIM_H

#include "colliders/decompose/piece.h"

/* Leaves the pieces as they are if the body does not roll, or the limits have no room for a rim. */
void dn_round_rim(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

#endif
