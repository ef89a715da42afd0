#ifndef DN_COLLIDERS_DECOMPOSE_PIPELINE_H
#define DN_COLLIDERS_DECOMPOSE_PIPELINE_H

#include "colliders/decompose/piece.h"

/* The fewest pieces found that keep both of the job's tolerances. */
dn_pieces dn_decompose(dn_context *context, const dn_decomposition_input *job);

#endif
