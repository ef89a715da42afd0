/* The spatially varying outward and inward tolerances. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_TOLERANCE_FIELD_H
#define DN_COLLIDERS_VERIFY_TOLERANCE_FIELD_H

#include <dunnage/collider.h>

#include "core/geometry/free_space.h"
#include "core/math/mat3.h"

#define DN_DEFAULT_TOLERANCE 0.02
#define DN_DEFAULT_INWARD_FRACTION 0.25

typedef struct dn_tolerance {
    double outward, inward;
} dn_tolerance;

/* A rounded box, which may be a plain box or a sphere. */
typedef struct dn_volume_zone {
    vec3 centre, half_sides;
    mat3 rotation;
    double radius;
    dn_tolerance tolerance;
} dn_volume_zone;

/* The triangles that have one tolerance. */
typedef struct dn_surface_zone {
    dn_bvh bvh;
    dn_tolerance tolerance;
    bool is_rest; /* in no zone of the caller's */
} dn_surface_zone;

typedef struct dn_tolerance_field {
    dn_tolerance rest;
    double finest, coarsest; /* extremes of the outward tolerance */
    dn_tolerance scale;      /* multiplies every tolerance */
    const dn_bvh *whole;
    DN_LIST(dn_volume_zone) volumes;
    DN_LIST(dn_surface_zone) surfaces;
} dn_tolerance_field;

/* `def` has been validated. */
void dn_tolerance_field_build(dn_context *context, dn_tolerance_field *field, const dn_space *space,
                              const dn_collide_def *def);

/* Returns a lower bound on the tolerances within `radius` of `point`. It is exact for a radius of 0. */
dn_tolerance dn_min_tolerance(const dn_tolerance_field *field, vec3 point, double radius);

static inline double dn_outward_tolerance(const dn_tolerance_field *field, vec3 point)
{
    return dn_min_tolerance(field, point, 0).outward;
}

#endif
