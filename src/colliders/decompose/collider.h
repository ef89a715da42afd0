/* The collider object: a set of convex hulls that outlives the call that made it. */
#ifndef DN_COLLIDERS_DECOMPOSE_COLLIDER_H
#define DN_COLLIDERS_DECOMPOSE_COLLIDER_H

#include <dunnage/collider.h>

#include "colliders/decompose/decomposition.h"

/* Lets the collider outlive the call. */
void dn_collider_keep(dn_context *context, dn_collider *collider);

#endif
