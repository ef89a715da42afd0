/* Approximate convex decomposition of a whole mesh, within a certified error bound. */
#ifndef DN_COLLIDERS_DECOMPOSE_DECOMPOSITION_H
#define DN_COLLIDERS_DECOMPOSE_DECOMPOSITION_H

#include "colliders/decompose/piece.h"
#include "colliders/verify/error_bound.h"

/* Returns a collider that the context owns. Under max_hulls the tolerances may be left scaled up. */
dn_collider *dn_decomposition_run(dn_context *context, dn_decomposition *decomposition);

#endif
