/* The GJK iteration, with a simplex solver based on closest points. */
#include "core/geometry/gjk.h"

#include "core/base/assert.h"
#include "core/geometry/triangle.h"

enum {
    MAX_STEPS = 40
};

/* The resolution of single-precision points. */
#define EPSILON 1e-7

static void reduce_simplex(dn_simplex *simplex, vec3 a, vec3 b, vec3 c, dn_closest closest)
{
    simplex->count = 0;
    if (closest.used & 1)
        simplex->corner[simplex->count++] = a;
    if (closest.used & 2)
        simplex->corner[simplex->count++] = b;
    if (closest.used & 4)
        simplex->corner[simplex->count++] = c;
    simplex->closest = closest.point;
}

/* The tetrahedron case: tries each face at the new vertex that faces the origin. If there is none, the
 * origin is inside. */
static void add_to_triangle(dn_simplex *simplex, vec3 apex)
{
    const dn_simplex base = *simplex;
    double volume = v3_dot(dn_triangle_cross(base.corner[0], base.corner[1], base.corner[2]),
                           v3_sub(apex, base.corner[0]));
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        vec3 a = base.corner[i], b = base.corner[(i + 1) % 3];
        if (fabs(volume) > 1e-24 && v3_dot(v3_cross(a, b), apex) * volume > 0)
            continue;
        inside = false;
        dn_closest closest = dn_triangle_closest(a, b, apex);
        if (v3_dot(closest.point, closest.point) < v3_dot(simplex->closest, simplex->closest))
            reduce_simplex(simplex, a, b, apex, closest);
    }
    if (inside)
        simplex->closest = v3(0, 0, 0);
}

bool dn_simplex_add(dn_simplex *simplex, vec3 difference)
{
    DN_ASSERT(simplex->count >= 0 && simplex->count <= 3);
    if (simplex->count == 0) {
        *simplex = (dn_simplex){{difference}, 1, difference};
        return true;
    }
    double before = v3_dot(simplex->closest, simplex->closest);
    if (v3_dot(simplex->closest, difference) >= before)
        return false;
    vec3 a = simplex->corner[0], b = simplex->corner[1];
    if (simplex->count == 1)
        reduce_simplex(simplex, a, b, difference, dn_segment_closest(a, difference, 1, 4));
    else if (simplex->count == 2)
        reduce_simplex(simplex, a, b, difference, dn_triangle_closest(a, b, difference));
    else
        add_to_triangle(simplex, difference);
    return v3_dot(simplex->closest, simplex->closest) < before;
}

dn_gjk_result dn_gjk(const dn_kernels *kernels, const dn_gjk_query *query, dn_simplex *simplex)
{
    if (simplex->count == 0) {
        vec3 other = query->other.groups > 0 ? dn_point_at(query->other.points, 0) : v3(0, 0, 0);
        dn_simplex_add(simplex, v3_sub(dn_point_at(query->cloud.points, 0), v3_add(other, query->centre)));
    }
    dn_gjk_result best = {.width = -INFINITY};
    for (int step = 0; step < MAX_STEPS; step++) {
        double upper_bound = v3_length(simplex->closest);
        if (upper_bound < query->min_distance || upper_bound < EPSILON)
            break;
        vec3 normal = v3_scale(simplex->closest, -1 / upper_bound);
        vec3 near = dn_cloud_support(kernels, query->cloud, normal), far = query->centre;
        if (query->other.groups > 0)
            far = v3_add(far, dn_cloud_support(kernels, query->other, v3_scale(normal, -1)));
        double width = v3_dot(normal, v3_sub(far, near));
        if (width > best.width)
            best = (dn_gjk_result){width, dn_plane_through(near, normal)};
        if (upper_bound - best.width <= query->accuracy * (upper_bound - query->min_distance) + EPSILON ||
            !dn_simplex_add(simplex, v3_sub(near, far)))
            break;
    }
    return best;
}

double dn_cloud_distance(const dn_kernels *kernels, dn_cloud cloud, vec3 point)
{
    dn_simplex simplex = {0};
    dn_gjk(kernels, &(dn_gjk_query){.cloud = cloud, .centre = point, .accuracy = 1e-3}, &simplex);
    return v3_length(simplex.closest);
}
