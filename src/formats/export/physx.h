/* Splits a convex hull into pieces within the limits of PhysX's mesh cooking. */
#ifndef DN_FORMATS_EXPORT_PHYSX_H
#define DN_FORMATS_EXPORT_PHYSX_H

#include "core/math/mat3.h"
#include "formats/export/types.h"

/* A vertex of `shape` is scaled by `units`, rotated by `axes`, and translated by `middle`. */
typedef struct dn_physx_piece {
    dn_asset_shape shape;
    vec3 middle;
    mat3 axes;
    vec3 units; /* m */
    bool is_rotated;
} dn_physx_piece;

typedef DN_LIST(dn_physx_piece) dn_physx_pieces;

/* Returns one piece if the hull fits, or else several that overlap, and whose union is exactly the hull. */
dn_physx_pieces dn_pieces_for_physx(dn_context *context, const dn_asset_shape *hull);

#endif
