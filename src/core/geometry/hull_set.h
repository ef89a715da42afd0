/* The convex hulls of a collider, which the convex decomposition produces and a simulated body can use. */
#ifndef DN_CORE_GEOMETRY_HULL_SET_H
#define DN_CORE_GEOMETRY_HULL_SET_H

#include "core/geometry/primitive.h"

typedef struct dn_piece {
    dn_polytope hull;
    double thickened; /* the thickness given to a flat hull, or 0 */
    int part;
    dn_primitive primitive; /* that the hull is inscribed in, if any */
    bool is_round;          /* made for a solid of revolution, so that no later step should reshape it */
} dn_piece;

typedef DN_LIST(dn_piece) dn_pieces;

/* A collider's pieces are in metres. */
struct dn_collider {
    dn_pieces pieces;
};

#endif
