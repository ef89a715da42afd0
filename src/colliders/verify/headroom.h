/* Covers the free space on a flat with prisms that no hull may enter. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_HEADROOM_H
#define DN_COLLIDERS_VERIFY_HEADROOM_H

#include "colliders/verify/constraints.h"
#include "core/geometry/free_space.h"

typedef struct dn_headroom {
    double height;
    double radius;          /* of the smallest thing that rests on the flat */
    double straight, round; /* the distances kept from walls */
} dn_headroom;

/* Adds keep-outs that grow from the seeds, which are free points on the flat. `side` is 1, or -1 for the
 * back of a sheet. */
void dn_keep_headroom(dn_context *context, const dn_space *space, const dn_flat *flat, int side,
                      const dn_point_list *seeds, const dn_headroom *sizes, dn_constraints *constraints);

/* Adds one keep-out over the whole plane of a flat that has all of the mesh under it. */
void dn_keep_off_ground(dn_context *context, const dn_flat *flat, const dn_headroom *sizes,
                        dn_constraints *constraints);

#endif
