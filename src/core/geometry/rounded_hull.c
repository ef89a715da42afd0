/* Traverses a BVH with a rounded hull, and runs GJK on the triangles that it finds. */
#include "core/geometry/rounded_hull.h"

#include "core/base/assert.h"
#include "core/geometry/polygon.h"
#include "core/geometry/polytope.h"

enum {
    PROJECTIONS = 30,
    BISECTIONS = 22
};

/* Nearer than this, single precision cannot tell two shapes apart. */
#define CONTACT_EPSILON 5e-7

void dn_rounded_hulls_release(dn_context *context, dn_rounded_hulls *shapes)
{
    for (int i = 0; i < shapes->count; i++)
        dn_release(context, shapes->items[i].points);
    dn_release(context, shapes->items);
    *shapes = (dn_rounded_hulls){0};
}

static bool is_separated(const dn_kernels *kernels, dn_gjk_query query)
{
    query.accuracy = 1;
    query.min_distance += CONTACT_EPSILON;
    return dn_gjk(kernels, &query, &(dn_simplex){0}).width >= query.min_distance - CONTACT_EPSILON / 2;
}

bool dn_rounded_hull_clears(const dn_kernels *kernels, const dn_rounded_hull *shape, dn_cloud cloud,
                            double gap)
{
    return is_separated(kernels, (dn_gjk_query){.cloud = dn_rounded_hull_core(shape),
                                                .other = cloud,
                                                .min_distance = shape->radius + gap});
}

/* An iterator over the triangles within `gap`, which may shrink during the traversal. */
typedef struct traversal {
    const dn_rounded_hull *shape;
    const dn_bvh *bvh;
    double gap;
    int stack[DN_BVH_STACK], depth, slot, end;
    dn_points8 corners; /* the last triangle's vertices */
} traversal;

static int next_triangle(traversal *w)
{
    const dn_bvh *bvh = w->bvh;
    for (;;) {
        while (w->slot < w->end) {
            int index = bvh->slots[w->slot++];
            dn_triangle t = dn_bvh_triangle(bvh, index);
            for (unsigned k = 0; k < 3; k++)
                dn_point_append(&w->corners, k, t.corner[k]);
            if (!dn_rounded_hull_clears(bvh->kernels, w->shape, (dn_cloud){&w->corners, 1}, w->gap))
                return index;
        }
        if (w->depth == 0)
            return -1;
        DN_ASSERT(w->depth <= DN_BVH_STACK);
        int node = w->stack[--w->depth];
        if (node < 0) {
            w->slot = ~node * DN_LANES;
            w->end = (int)dn_min(w->slot + DN_LANES, bvh->slot_count);
            continue;
        }
        for (int lane = 0; lane < DN_LANES && bvh->nodes[node].children[lane] != 0; lane++) {
            dn_quad sphere = dn_quad_at(&bvh->dipoles[node].spheres, (unsigned)lane);
            if (!is_separated(bvh->kernels,
                              (dn_gjk_query){.cloud = dn_rounded_hull_core(w->shape),
                                             .centre = dn_quad_xyz(sphere),
                                             .min_distance = w->shape->radius + w->gap + sphere.w}))
                w->stack[w->depth++] = bvh->nodes[node].children[lane];
        }
    }
}

static traversal start_traversal(const dn_rounded_hull *shape, const dn_bvh *bvh, double gap)
{
    return (traversal){.shape = shape, .bvh = bvh, .gap = gap, .depth = 1};
}

static double distance_to_last(const traversal *w)
{
    dn_simplex simplex = {0};
    dn_gjk(
        w->bvh->kernels,
        &(dn_gjk_query){.cloud = dn_rounded_hull_core(w->shape), .other = {&w->corners, 1}, .accuracy = 1e-5},
        &simplex);
    return v3_length(simplex.closest) - w->shape->radius - CONTACT_EPSILON;
}

bool dn_rounded_hull_clears_bvh(const dn_rounded_hull *shape, const dn_bvh *bvh)
{
    traversal w = start_traversal(shape, bvh, 0);
    return next_triangle(&w) < 0;
}

double dn_rounded_hull_distance(const dn_rounded_hull *shape, const dn_bvh *bvh, double max_distance)
{
    traversal w = start_traversal(shape, bvh, max_distance);
    while (w.gap > 0 && next_triangle(&w) >= 0)
        w.gap = dn_min(w.gap, distance_to_last(&w));
    return w.gap;
}

void dn_rounded_hull_query(dn_context *context, const dn_rounded_hull *shape, const dn_bvh *bvh, double gap,
                           dn_indices *triangles)
{
    traversal w = start_traversal(shape, bvh, gap);
    for (int index = next_triangle(&w); index >= 0; index = next_triangle(&w))
        DN_PUSH(context, *triangles, index);
}

/* Uses alternating projections. */
vec3 dn_rounded_hull_nearest_on(const dn_kernels *kernels, const dn_rounded_hull *shape, const dn_triangle *t)
{
    vec3 point = dn_triangle_centroid(t);
    for (int i = 0; i < PROJECTIONS; i++) {
        dn_simplex simplex = {0};
        dn_gjk(kernels,
               &(dn_gjk_query){.cloud = dn_rounded_hull_core(shape), .centre = point, .accuracy = 1e-5},
               &simplex);
        point = v3_add(point, simplex.closest);
        point = v3_add(point, dn_triangle_closest_to(t, point).point);
    }
    return point;
}

static bool reaches_depth(const dn_quads *planes, const dn_triangle *t, double depth, vec3 *at)
{
    dn_polygon inside;
    dn_polygon_from_triangle(&inside, t);
    for (int i = 0; i < planes->count; i++)
        if (!dn_polygon_clip(&inside, dn_quad_plane(dn_quad_at(planes->groups, (unsigned)i)), -depth))
            return false;
    *at = dn_polygon_vertex_mean(&inside);
    return true;
}

static dn_quads planes_of(dn_context *context, const dn_rounded_hull *shape)
{
    vec3 *points = DN_NEW(context, vec3, shape->count);
    for (int i = 0; i < shape->count; i++)
        points[i] = dn_point_at(shape->points, (unsigned)i);
    dn_polytope hull = dn_polytope_of(context, points, shape->count);
    dn_quads planes = dn_polytope_planes(context, &hull);
    dn_polytope_release(context, &hull);
    dn_release(context, points);
    return planes;
}

dn_mesh_penetration dn_rounded_hull_penetration(dn_context *context, const dn_rounded_hull *shape,
                                                const dn_bvh *bvh)
{
    dn_mesh_penetration worst = {0};
    dn_quads planes = {0};
    traversal w = start_traversal(shape, bvh, 0);
    for (int index = next_triangle(&w); index >= 0; index = next_triangle(&w)) {
        dn_triangle t = dn_bvh_triangle(bvh, index);
        double depth = dn_max(-distance_to_last(&w), 0);
        if (!worst.intersects)
            planes = planes_of(context, shape);
        if (!worst.intersects || depth > worst.depth)
            worst = (dn_mesh_penetration){true, depth, dn_rounded_hull_nearest_on(bvh->kernels, shape, &t)};
        double inside = dn_max(worst.depth - shape->radius, 0), step = 2;
        if (planes.count == 0 || !reaches_depth(&planes, &t, inside + CONTACT_EPSILON, &worst.at))
            continue;
        for (int i = 0; i < BISECTIONS; i++, step /= 2)
            inside += reaches_depth(&planes, &t, inside + step, &worst.at) ? step : 0;
        worst.depth = shape->radius + inside;
    }
    dn_release(context, planes.groups);
    return worst;
}
