/* Chooses the flats of a decomposition. */
#ifndef DN_COLLIDERS_VERIFY_FLAT_CHOICE_H
#define DN_COLLIDERS_VERIFY_FLAT_CHOICE_H

#include "colliders/verify/input.h"

/* Adds the flats, and their keep-outs, to the constraints. There are none with a stated tolerance or a
 * limit on hulls. */
void dn_choose_flats(dn_context *context, dn_decomposition *decomposition);

/* Makes the flat of the vertices within `depth` of the support plane. Returns false if they are in one
 * line. */
bool dn_support_flat(dn_context *context, const dn_space *space, vec3 direction, double depth, dn_flat *flat);

#endif
