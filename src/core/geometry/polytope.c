/* Builds convex polytopes with Quickhull, and measures and clips them. */
#include "core/geometry/polytope.h"

#include "core/base/assert.h"
#include "core/geometry/gjk.h"

static dn_polytope extract(dn_context *context, const dn_quickhull *hull, const vec3 *points)
{
    dn_polytope polytope = {.vertices = DN_NEW(context, vec3, hull->vertex_count)};
    polytope.triangles = dn_allocate(context, 2 * (size_t)hull->vertex_count, sizeof *polytope.triangles);
    uint32_t *renumbered = DN_NEW(context, uint32_t, hull->points.count);
    for (int i = 0; i < hull->points.count; i++) {
        renumbered[i] = (uint32_t)polytope.vertex_count;
        if (hull->points.items[i].face >= 0)
            polytope.vertices[polytope.vertex_count++] = points[i];
    }
    for (int i = 0; i < hull->faces.count; i++) {
        if (!hull->faces.items[i].alive)
            continue;
        for (int k = 0; k < 3; k++)
            polytope.triangles[polytope.triangle_count][k] = renumbered[hull->faces.items[i].vertex[k]];
        polytope.triangle_count++;
    }
    DN_ASSERT(polytope.triangle_count <= 2 * hull->vertex_count);
    dn_release(context, renumbered);
    return polytope;
}

dn_polytope dn_polytope_of(dn_context *context, const vec3 *points, int count)
{
    dn_aabb box = dn_aabb_of(points, count);
    double side = dn_aabb_longest_side(box);
    vec3 *scaled = DN_NEW(context, vec3, count);
    for (int i = 0; side > 1e-100 && i < count; i++)
        scaled[i] = v3_scale(v3_sub(points[i], dn_aabb_centre(box)), 1 / side);
    dn_quickhull hull = {0};
    dn_polytope polytope = {.vertex_count = count};
    if (dn_quickhull_init(context, &hull, scaled, count, 0) && dn_quickhull_expand(context, &hull, 0))
        polytope = extract(context, &hull, points);
    else
        polytope.vertices = dn_duplicate(context, points, (size_t)count, sizeof(vec3));
    dn_quickhull_release(context, &hull);
    dn_release(context, scaled);
    return polytope;
}

void dn_polytope_release(dn_context *context, dn_polytope *polytope)
{
    dn_release(context, polytope->vertices);
    dn_release(context, polytope->triangles);
    *polytope = (dn_polytope){0};
}

double dn_polytope_volume(const dn_polytope *polytope, vec3 *centre)
{
    vec3 apex = polytope->vertex_count > 0 ? polytope->vertices[0] : v3(0, 0, 0), moment = v3(0, 0, 0);
    double volume = 0;
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        vec3 offset = v3_sub(dn_triangle_centroid(&t), apex);
        double cone = v3_dot(dn_triangle_normal(&t), offset) / 6;
        volume += cone;
        moment = v3_mul_add(moment, offset, 0.75 * cone);
    }
    *centre = volume > 0 ? v3_mul_add(apex, moment, 1 / volume) : apex;
    return volume;
}

double dn_polytope_depth(const dn_polytope *polytope, vec3 point)
{
    double depth = INFINITY;
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        depth = dn_min(depth, dn_triangle_distance(&t, point));
    }
    return depth;
}

bool dn_polytope_contains(const dn_polytope *polytope, vec3 point, double slack)
{
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        if (dn_plane_distance(dn_triangle_plane(&t), point) > slack)
            return false;
    }
    return true;
}

void dn_polytope_clip(dn_context *context, const dn_polytope *polytope, dn_plane plane,
                      dn_point_list *corners)
{
    for (int i = 0; i < polytope->vertex_count; i++)
        if (dn_plane_distance(plane, polytope->vertices[i]) <= 0)
            DN_PUSH(context, *corners, polytope->vertices[i]);
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        for (int k = 0; k < 3; k++) {
            vec3 from = t.corner[k], to = t.corner[(k + 1) % 3];
            double below = dn_plane_distance(plane, from), above = dn_plane_distance(plane, to);
            if (below < 0 && above > 0)
                DN_PUSH(context, *corners, v3_lerp(from, to, below / (below - above)));
        }
    }
}

void dn_drop_redundant_points(dn_context *context, dn_point_list *points, double slack)
{
    const dn_kernels *kernels = dn_kernels_best();
    dn_points8 *others = DN_NEW(context, dn_points8, dn_lane_groups(points->count));
    for (int i = points->count - 1; i >= 0 && points->count > 1; i--) {
        int last = points->count - 1;
        for (int k = 0; k < last; k++)
            dn_point_append(others, (unsigned)k, points->items[k == i ? last : k]);
        if (dn_cloud_distance(kernels, (dn_cloud){others, dn_lane_groups(last)}, points->items[i]) <= slack)
            points->items[i] = points->items[--points->count];
    }
    dn_release(context, others);
}

dn_quads dn_polytope_planes(dn_context *context, const dn_polytope *polytope)
{
    dn_quads planes = {0};
    for (int i = 0; i < polytope->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(polytope, i);
        dn_planes_append(context, &planes, dn_triangle_plane(&t));
    }
    return planes;
}
