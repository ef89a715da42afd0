#include "support_points.h"

#include "support_soup.h"

static vec3 random_point(uint64_t *seed, point_kind kind)
{
    vec3 p = dn_random_vector(seed);
    switch (kind) {
    case POINTS_ON_SPHERE:
        return v3_normalize(p);
    case POINTS_ON_LATTICE:
        return v3(round(2.5 * p.x) / 2, round(2.5 * p.y) / 2, round(2.5 * p.z) / 2);
    case POINTS_ON_DRUM:
        return v3(cos(DN_PI * p.x), sin(DN_PI * p.x), copysign(0.5, p.z));
    case POINTS_IN_WAFER:
        return skewed(v3(0.5 * p.x, 0.5 * p.y, 0.0005 * p.z));
    default:
        return p;
    }
}

dn_point_list random_points(dn_context *context, uint64_t *seed, point_kind kind, int count)
{
    dn_point_list points = {0};
    for (int i = 0; i < count; i++)
        DN_PUSH(context, points, random_point(seed, kind));
    return points;
}

/* Seen from inside, the faces' solid angles add up to a sphere. Planes of slivers would not do. */
double distance_to_polytope(const dn_polytope *polytope, vec3 point)
{
    double distance = INFINITY, winding = 0;
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        distance = dn_min(distance, dn_triangle_distance(&t, point));
        winding += triangle_winding(&t, point);
    }
    return winding > 0.5 ? 0 : distance;
}

/* Van Oosterom and Strackee 1983. */
double triangle_winding(const dn_triangle *t, vec3 point)
{
    vec3 a = v3_normalize(v3_sub(t->corner[0], point)), b = v3_normalize(v3_sub(t->corner[1], point)),
         c = v3_normalize(v3_sub(t->corner[2], point));
    return atan2(v3_dot(a, v3_cross(b, c)), 1 + v3_dot(a, b) + v3_dot(b, c) + v3_dot(c, a)) / (2 * DN_PI);
}
