/* Seeded point sets, and brute-force reference measures of convex hulls. */
#ifndef TESTS_SUPPORT_POINTS_H
#define TESTS_SUPPORT_POINTS_H

#include "core/geometry/polytope.h"
#include "core/math/random.h"

typedef enum point_kind {
    POINTS_IN_CUBE,
    POINTS_ON_SPHERE,
    POINTS_ON_LATTICE, /* many repeated, collinear and coplanar */
    POINTS_ON_DRUM,    /* two flat rings */
    POINTS_IN_WAFER,   /* a thousandth as thick as wide, and skewed */
    POINT_KINDS
} point_kind;

/* The points are within 1 of the origin on each axis. */
dn_point_list random_points(dn_context *context, uint64_t *seed, point_kind kind, int count);

/* Returns the triangle's solid angle at `point` over 4 pi, positive from behind it. */
double triangle_winding(const dn_triangle *t, vec3 point);

/* Returns 0 inside. */
double distance_to_polytope(const dn_polytope *polytope, vec3 point);

#endif
