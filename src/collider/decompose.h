#ifndef DN_COLLIDER_DECOMPOSE_H
#define DN_COLLIDER_DECOMPOSE_H

#include "collider/piece.h"

/* The fewest pieces found that keep both of the job's tolerances. */
dn_pieces dn_decompose(dn_context *context, const dn_job *job);

#endif
