/* Gives a body that should roll a round rim: a cylinder on its tread, or arcs on its hulls. */
#ifndef DN_COLLIDERS_DECOMPOSE_RIM_H
#define DN_COLLIDERS_DECOMPOSE_RIM_H

#include "colliders/decompose/piece.h"
#include "colliders/decompose/revolve.h"

enum {
    DN_FEW_PIECES = 5 /* as many as a can, a bottle or a wheel should take */
};

/* Appends a cylinder on the tread if one is admitted, short of any hollow at its ends. Narrows `tread` to
 * what that spans. */
bool dn_try_tread(dn_context *context, const dn_decomposition_input *input, dn_slab *tread, bool is_hollow,
                  dn_pieces *pieces);

/* Rounds the pieces of the general search. Leaves them as they are if the body does not roll, or the limits
 * have no room for a rim. */
void dn_round_rim(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

#endif
