/* The stages of the approximate convex decomposition of one mesh or part. */
#ifndef DN_COLLIDERS_DECOMPOSE_PIPELINE_H
#define DN_COLLIDERS_DECOMPOSE_PIPELINE_H

#include "colliders/decompose/piece.h"

/* Returns the fewest pieces found that are within both tolerances. */
dn_pieces dn_decompose(dn_context *context, const dn_decomposition_input *input);

#endif
