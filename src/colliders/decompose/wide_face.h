/* Bevels the faces of hulls that have more corners than MJX takes. */
#ifndef DN_COLLIDERS_DECOMPOSE_WIDE_FACE_H
#define DN_COLLIDERS_DECOMPOSE_WIDE_FACE_H

#include "colliders/decompose/piece.h"

enum {
    DN_MAX_FACE_CORNERS = 20
};

/* Leaves a hull as it is if the tolerances have no room for a bevel. */
void dn_bevel_wide_faces(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

/* Returns how many of the hulls have such a face. Engines never see a primitive's mesh. */
int dn_count_wide_hulls(dn_context *context, const dn_pieces *pieces);

#endif
