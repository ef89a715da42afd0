/* The GJK iteration as a kernel, compiled once for each instruction set. Its simplex solver has few branches
 * to mispredict: it tries the three edges and the three faces at the new vertex at once. */
#ifndef DN_CORE_GEOMETRY_GJK_IMPL_H
#define DN_CORE_GEOMETRY_GJK_IMPL_H

#include "core/geometry/gjk.h"
#include "core/math/wide.h"

enum {
    GJK_MAX_STEPS = 40,
    SUPPORT_BLOCK = 4 /* groups */
};

/* The resolution of single-precision points. */
#define GJK_EPSILON 1e-7

/* Under this squared sine a face is a sliver, and its edges stand for it. */
#define GJK_SLIVER 1e-10

static inline lanes dot_points(const dn_points8 *p, dn_quad d)
{
    return p->x * d.x + p->y * d.y + p->z * d.z;
}

static inline int support_of_few(const dn_points8 *points, int groups, dn_quad direction)
{
    lanes best = dot_points(points, direction), best_group = lanes_all(0), group = lanes_all(0);
    for (int i = 1; i < groups; i++) {
        lanes along = dot_points(points + i, direction);
        group += 1;
        best_group = lanes_if_less(best, along, group, best_group);
        best = lanes_max(best, along);
    }
    int lane = lanes_find_least(-best, lanes_least(-best));
    return (int)best_group[lane] * DN_LANES + lane;
}

/* Returns the first group of a block that holds the support point. The last block overlaps the one before. */
static int support_block(const dn_points8 *points, int groups, dn_quad direction)
{
    lanes best = lanes_all(-INFINITY), best_block = lanes_all(0), block = lanes_all(0);
    for (int i = 0; i < groups; i += SUPPORT_BLOCK, block += SUPPORT_BLOCK) {
        const dn_points8 *p = points + (i + SUPPORT_BLOCK < groups ? i : groups - SUPPORT_BLOCK);
        lanes along = lanes_max(lanes_max(dot_points(p, direction), dot_points(p + 1, direction)),
                                lanes_max(dot_points(p + 2, direction), dot_points(p + 3, direction)));
        best_block = lanes_if_less(best, along, block, best_block);
        best = lanes_max(best, along);
    }
    int first = (int)best_block[lanes_find_least(-best, lanes_least(-best))];
    return first + SUPPORT_BLOCK < groups ? first : groups - SUPPORT_BLOCK;
}

static inline int support(const dn_points8 *points, int groups, dn_quad direction)
{
    if (groups <= 4 * SUPPORT_BLOCK)
        return support_of_few(points, groups, direction);
    int first = support_block(points, groups, direction);
    return first * DN_LANES + support_of_few(points + first, SUPPORT_BLOCK, direction);
}

static inline vec3 support_point(dn_cloud cloud, vec3 direction)
{
    return dn_point_at(cloud.points, (unsigned)support(cloud.points, cloud.groups, dn_quad_of(direction, 0)));
}

/* Does what dn_simplex_add does, for a simplex whose spare corners repeat its first. Lane i has the edge
 * from the apex to corner i, and the face between that and the next corner. */
static inline bool advance_simplex(dn_simplex *simplex, vec3 apex)
{
    const vec3 *p = simplex->corner;
    const wide zero = wide_all(0);
    wide ex = (wide){p[0].x, p[1].x, p[2].x, p[0].x} - apex.x, fx = {ex[1], ex[2], ex[0], ex[1]};
    wide ey = (wide){p[0].y, p[1].y, p[2].y, p[0].y} - apex.y, fy = {ey[1], ey[2], ey[0], ey[1]};
    wide ez = (wide){p[0].z, p[1].z, p[2].z, p[0].z} - apex.z, fz = {ez[1], ez[2], ez[0], ez[1]};
    wide ee = ex * ex + ey * ey + ez * ez, ff = {ee[1], ee[2], ee[0], ee[1]},
         ef = ex * fx + ey * fy + ez * fz;
    wide de = ex * -apex.x - ey * apex.y - ez * apex.z, df = {de[1], de[2], de[0], de[1]};
    wide t = wide_min(wide_max(de / (ee + 1e-300), zero), wide_all(1));
    wide nx = ey * fz - ez * fy, ny = ez * fx - ex * fz, nz = ex * fy - ey * fx;
    wide nn = nx * nx + ny * ny + nz * nz, height = nx * apex.x + ny * apex.y + nz * apex.z;
    wide u = de * ff - df * ef, v = df * ee - de * ef, scale = height / (nn + 1e-300);
    wide in_face = wide_min(wide_min(u, v), wide_min(nn - u - v, nn - GJK_SLIVER * ee * ff));
    wide x = wide_if_less(zero, in_face, nx * scale, apex.x + t * ex);
    wide y = wide_if_less(zero, in_face, ny * scale, apex.y + t * ey);
    wide z = wide_if_less(zero, in_face, nz * scale, apex.z + t * ez);
    wide distance2 = x * x + y * y + z * z;

    /* The line from the apex through the origin meets the base beyond the origin. */
    if (v3_dot(simplex->closest, apex) < 0 && simplex->count == 3 &&
        dn_min(height[0] * height[1], height[0] * height[2]) > 0) {
        simplex->closest = v3(0, 0, 0);
        return true;
    }
    int best = distance2[1] < distance2[0];
    best += (distance2[2] < dn_min(distance2[0], distance2[1])) * (2 - best);
    if (!(distance2[best] < v3_dot(simplex->closest, simplex->closest)))
        return false;
    int is_face = in_face[best] > 0;
    *simplex =
        (dn_simplex){{p[best], apex, p[(best + is_face) % 3]}, 2 + is_face, v3(x[best], y[best], z[best])};
    return true;
}

static dn_gjk_result gjk(const dn_gjk_query *query, dn_simplex *simplex)
{
    if (simplex->count == 0) {
        vec3 other = query->other.groups > 0 ? dn_point_at(query->other.points, 0) : v3(0, 0, 0);
        vec3 first = v3_sub(dn_point_at(query->cloud.points, 0), v3_add(other, query->centre));
        *simplex = (dn_simplex){{first, first, first}, 1, first};
    }
    dn_gjk_result best = {.width = -INFINITY};
    for (int step = 0; step < GJK_MAX_STEPS; step++) {
        double upper_bound = v3_length(simplex->closest);
        if (upper_bound < query->min_distance || upper_bound < GJK_EPSILON)
            break;
        vec3 near = support_point(query->cloud, v3_scale(simplex->closest, -1)), far = query->centre;
        if (query->other.groups > 0)
            far = v3_add(far, support_point(query->other, simplex->closest));
        vec3 normal = v3_scale(simplex->closest, -1 / upper_bound);
        double width = v3_dot(normal, v3_sub(far, near));
        if (width > best.width)
            best = (dn_gjk_result){width, dn_plane_through(near, normal)};
        if (upper_bound - best.width <= query->accuracy * (upper_bound - query->min_distance) + GJK_EPSILON ||
            !advance_simplex(simplex, v3_sub(near, far)))
            break;
    }
    return best;
}

#endif
