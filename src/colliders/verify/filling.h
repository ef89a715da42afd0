/* Fills what nothing can reach, before the hulls are made or checked. */
#ifndef DN_COLLIDERS_VERIFY_FILLING_H
#define DN_COLLIDERS_VERIFY_FILLING_H

#include <dunnage/collider.h>

#include "core/geometry/free_space.h"
#include "core/geometry/rounded_hull.h"

/* Makes solid the hollows behind openings that are narrower than `min_gap`, or that the tolerance lets the
 * hulls bridge. `reserved` is what must stay open. */
void dn_fill_hollows(dn_context *context, dn_space *space, const dn_collide_def *def,
                     const dn_rounded_hulls *reserved);

/* Returns the space with plugs in its gaps that are narrower than `min_gap`, or itself if it needs none. */
dn_space *dn_plugged_space(dn_context *context, dn_space *space, const dn_collide_def *def,
                           const dn_rounded_hulls *reserved);

/* Does both, with nothing reserved. */
dn_space *dn_filled_space(dn_context *context, dn_space *space, const dn_collide_def *def);

/* Gives the space of one part the whole mesh's filled hollows, if the part lies round one. */
void dn_share_hollows(dn_space *part, const dn_space *whole);

#endif
