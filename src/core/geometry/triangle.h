/* Triangle primitives: closest points, normals and longest-edge bisection. */
#ifndef DN_CORE_GEOMETRY_TRIANGLE_H
#define DN_CORE_GEOMETRY_TRIANGLE_H

#include "core/math/vec3.h"

#include <stdbool.h>

typedef struct dn_triangle {
    vec3 corner[3];
} dn_triangle;

/* The point of a segment or triangle closest to the origin. Bit i of `used` is set if corner i has a
 * nonzero barycentric weight. */
typedef struct dn_closest {
    vec3 point;
    unsigned used;
} dn_closest;

static inline dn_closest dn_segment_closest(vec3 a, vec3 b, unsigned a_bit, unsigned b_bit)
{
    vec3 edge = v3_sub(b, a);
    double along = -v3_dot(a, edge), length2 = v3_dot(edge, edge);
    if (along <= 0)
        return (dn_closest){a, a_bit};
    if (along >= length2)
        return (dn_closest){b, b_bit};
    return (dn_closest){v3_mul_add(a, edge, along / length2), a_bit | b_bit};
}

static inline dn_closest dn_closer(dn_closest a, dn_closest b)
{
    return v3_dot(b.point, b.point) < v3_dot(a.point, a.point) ? b : a;
}

static inline dn_closest dn_triangle_closest(vec3 a, vec3 b, vec3 c)
{
    vec3 ab = v3_sub(b, a), bc = v3_sub(c, b), ca = v3_sub(a, c), normal = v3_cross(ab, bc);
    double normal2 = v3_dot(normal, normal);
    bool flat = normal2 <= 1e-20 * v3_dot(ab, ab) * v3_dot(bc, bc);
    bool past_ab = flat || v3_dot(v3_cross(a, ab), normal) < 0;
    bool past_bc = flat || v3_dot(v3_cross(b, bc), normal) < 0;
    bool past_ca = flat || v3_dot(v3_cross(c, ca), normal) < 0;
    if (!past_ab && !past_bc && !past_ca)
        return (dn_closest){v3_scale(normal, v3_dot(normal, a) / normal2), 7};
    dn_closest best = {a, 1};
    if (past_ab)
        best = dn_segment_closest(a, b, 1, 2);
    if (past_bc)
        best = dn_closer(best, dn_segment_closest(b, c, 2, 4));
    if (past_ca)
        best = dn_closer(best, dn_segment_closest(c, a, 4, 1));
    return best;
}

/* The result is relative to `point`. */
static inline dn_closest dn_triangle_closest_to(const dn_triangle *t, vec3 point)
{
    return dn_triangle_closest(v3_sub(t->corner[0], point), v3_sub(t->corner[1], point),
                               v3_sub(t->corner[2], point));
}

static inline double dn_triangle_distance(const dn_triangle *t, vec3 point)
{
    return v3_length(dn_triangle_closest_to(t, point).point);
}

/* The normal's length is twice the area. */
static inline vec3 dn_triangle_normal(const dn_triangle *t)
{
    return dn_triangle_cross(t->corner[0], t->corner[1], t->corner[2]);
}

static inline vec3 dn_triangle_centroid(const dn_triangle *t)
{
    return dn_triangle_centre(t->corner[0], t->corner[1], t->corner[2]);
}

static inline double dn_triangle_radius(const dn_triangle *t, vec3 centre)
{
    return sqrt(dn_max(dn_max(v3_distance2(t->corner[0], centre), v3_distance2(t->corner[1], centre)),
                       v3_distance2(t->corner[2], centre)));
}

/* Rotates the corners so that the longest edge runs from corner 0 to corner 1. */
static inline dn_triangle dn_triangle_on_longest_edge(const dn_triangle *t)
{
    const vec3 *p = t->corner;
    int i = v3_largest_axis(v3(v3_distance2(p[0], p[1]), v3_distance2(p[1], p[2]), v3_distance2(p[2], p[0])));
    return (dn_triangle){{p[i], p[(i + 1) % 3], p[(i + 2) % 3]}};
}

static inline void dn_triangle_bisect(const dn_triangle *t, dn_triangle halves[2])
{
    halves[0] = halves[1] = dn_triangle_on_longest_edge(t);
    halves[0].corner[1] = halves[1].corner[0] = v3_lerp(halves[0].corner[0], halves[0].corner[1], 0.5);
}

static inline dn_plane dn_triangle_plane(const dn_triangle *t)
{
    return dn_plane_through(t->corner[0], v3_normalize(dn_triangle_normal(t)));
}

#endif
