/* Bevels the faces of hulls that have more corners than MJX takes. */
#ifndef DN_COLLIDERS_DECOMPOSE_WIDE_FACE_H
#define DN_COLLIDERS_DECOMPOSE_WIDE_FACE_H

#include "colliders/decompose/piece.h"

enum {
    DN_MAX_FACE_CORNERS = 20
};

/* Leaves a hull as it is if the tolerances have no room for a bevel. */
void dn_bevel_wide_faces(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

bool dn_has_wide_face(dn_context *context, const dn_polytope *hull);

#endif
