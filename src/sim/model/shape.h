/* A body's collision shape, as convex pieces, and its mass properties. */
#ifndef DN_SIM_MODEL_SHAPE_H
#define DN_SIM_MODEL_SHAPE_H

#include <dunnage/body.h>

#include "core/math/mat3.h"
#include "sim/collision/convex.h"

enum {
    DN_MAX_PIECES = 4096
};

typedef struct dn_body_shape {
    dn_convex *pieces;
    int count;
    dn_aabb box; /* empty for a plane */
} dn_body_shape;

typedef struct dn_mass {
    double mass;
    vec3 centre;
    mat3 inertia; /* about the centre */
} dn_mass;

/* `def` must have passed its parameter tables. */
dn_body_shape dn_body_shape_build(dn_context *context, dn_pool *pool, const dn_body_def *def,
                                  const char *prefix);
dn_mass dn_body_mass(dn_context *context, const dn_body_shape *shape, const dn_body_def *def,
                     const char *prefix);

/* Adds a point mass to an inertia about the origin. */
static inline void dn_inertia_add(mat3 *inertia, double mass, vec3 at)
{
    for (int k = 0; k < 3; k++) {
        inertia->axis[k] = v3_mul_add(inertia->axis[k], at, -mass * at.at[k]);
        inertia->axis[k].at[k] += mass * v3_dot(at, at);
    }
}

#endif
