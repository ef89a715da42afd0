/* The scalar simplex solver of GJK, based on closest points. */
#include "core/geometry/gjk.h"

#include "core/base/assert.h"
#include "core/geometry/triangle.h"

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

double dn_cloud_distance(const dn_kernels *kernels, dn_cloud cloud, vec3 point)
{
    dn_simplex simplex = {0};
    dn_gjk(kernels, &(dn_gjk_query){.cloud = cloud, .centre = point, .accuracy = 1e-3}, &simplex);
    return v3_length(simplex.closest);
}
