/* The convex hulls of a collider: what the decomposition makes, and what a simulated body can be made of. */
#ifndef DN_CORE_GEOMETRY_HULL_SET_H
#define DN_CORE_GEOMETRY_HULL_SET_H

#include "core/geometry/polytope.h"

typedef struct dn_piece {
    dn_polytope hull;
    double thickened; /* the thickness that it was given, or 0 */
    int part;
} dn_piece;

typedef DN_LIST(dn_piece) dn_pieces;

/* Here the pieces are in metres. */
struct dn_collider {
    dn_pieces pieces;
};

#endif
