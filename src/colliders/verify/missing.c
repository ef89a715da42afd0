/* Bounds the missing distance by branch and bound over the mesh's triangles. */
#include "colliders/verify/missing.h"

#include "core/base/assert.h"
#include "core/geometry/gjk.h"
#include "core/geometry/polygon.h"

enum {
    MAX_TASKS = 256,
    MAX_SEAM_CUTS = 12
};

/* Triangles under this fraction of the outward tolerance are clipped along the seams instead of bisected. */
#define SEAM_FRACTION 0.05

/* Enlarges a radius by more than single precision can err. */
#define BOUND_SLACK 1.01

typedef struct packed_hull {
    dn_quads planes;
    dn_points8 *points;
    int groups;
    dn_aabb box;
} packed_hull;

typedef struct bound_work {
    const dn_decomposition_input *input;
    DN_LIST(packed_hull) hulls;
    dn_quads bounds; /* their bounding spheres */
    int tasks;
    bool sampling; /* evaluates only vertices, for a quick lower bound */
    dn_error_bound results[MAX_TASKS];
} bound_work;

static packed_hull pack(dn_context *context, const dn_polytope *hull)
{
    packed_hull packed = {.points = dn_points_pack(context, hull->vertices, hull->vertex_count),
                          .groups = dn_lane_groups(hull->vertex_count),
                          .box = dn_aabb_of(hull->vertices, hull->vertex_count)};
    packed.planes = dn_polytope_planes(context, hull);
    return packed;
}

/* Returns the distance to the hull, or infinity if it is clearly over `limit`. */
static double distance_to(const dn_kernels *kernels, const packed_hull *hull, vec3 point, double limit)
{
    if (dn_aabb_distance2(hull->box, point) > limit * limit)
        return INFINITY;
    double height =
        kernels->height(hull->planes.groups, dn_lane_groups(hull->planes.count), dn_quad_of(point, 0));
    if (height <= 0)
        return 0;
    return height > limit ? INFINITY
                          : dn_cloud_distance(kernels, (dn_cloud){hull->points, hull->groups}, point);
}

/* Starts from the hull at `*nearest`, and stops at one within `enough`. */
static double distance_to_any(const bound_work *work, vec3 point, double enough, int *nearest)
{
    DN_ASSERT(*nearest >= 0 && *nearest < work->hulls.count);
    const dn_kernels *kernels = work->input->kernels;
    double min_distance = distance_to(kernels, &work->hulls.items[*nearest], point, INFINITY);
    int tried = *nearest, groups = dn_lane_groups(work->bounds.count);
    dn_lane_set near;
    for (int first = 0; first < groups && min_distance > enough &&
                        kernels->overlapping(work->bounds.groups + first, groups - first,
                                             dn_quad_of(point, BOUND_SLACK * min_distance), &near, 1) > 0;
         first++) {
        first += near.group;
        for (; near.bits && min_distance > enough; near.bits &= near.bits - 1) {
            int i = first * DN_LANES + __builtin_ctz(near.bits);
            double distance =
                i == tried ? INFINITY : distance_to(kernels, &work->hulls.items[i], point, min_distance);
            if (distance < min_distance) {
                min_distance = distance;
                *nearest = i;
            }
        }
    }
    return min_distance;
}

/* A point is reachable if it is near the outside, or beside a gap that the grid cannot resolve. */
static bool is_reachable(const dn_space *space, vec3 point, vec3 normal, double step)
{
    if (dn_flood_grid_is_near_outside(&space->grid, point))
        return true;
    for (int side = -1; space->subvoxel_gaps_are_open && side <= 1; side += 2) {
        vec3 beside = v3_mul_add(point, normal, side * step);
        dn_nearest nearest = dn_space_nearest(space, beside);
        if (dn_space_is_open(space, beside, &nearest))
            return true;
    }
    return false;
}

/* Returns the point's distance, or -1 if it would count but is unreachable. */
static double record_point(const bound_work *work, dn_error_bound *result, vec3 point, vec3 normal,
                           double tolerance, int *hull)
{
    double harmless = result->violated ? result->lower_bound : dn_min(result->lower_bound, tolerance);
    double distance = distance_to_any(work, point, work->sampling ? harmless : 0, hull);
    if (distance <= harmless || !dn_is_measured(work->input, point))
        return distance;
    if (!is_reachable(work->input->space, point, normal, dn_min(tolerance, DN_VOXEL_SIZE)))
        return -1;
    dn_error_bound_sample(result, distance, point);
    result->violated |=
        distance > tolerance && distance > dn_min_tolerance(work->input->field, point, 0).inward;
    return distance;
}

/* The distance to one hull is convex, so over a triangle it is greatest at a corner. */
static double corner_bound(const bound_work *work, const dn_triangle *t, int hull, double threshold)
{
    double bound = 0;
    for (int i = 0; i < 3 && bound <= threshold; i++)
        bound = dn_max(bound,
                       distance_to(work->input->kernels, &work->hulls.items[hull], t->corner[i], threshold));
    return bound;
}

/* Bounds a fragment of surface across a seam between hulls. The part in the hull nearest to its middle is
 * bounded by that hull, and each other part recursively. */
static double seam_bound(const bound_work *work, dn_polygon *fragment, double threshold, int hull,
                         int *cuts_left)
{
    if (distance_to_any(work, dn_polygon_vertex_mean(fragment), 0, &hull) > threshold)
        return INFINITY;
    const packed_hull *near = &work->hulls.items[hull];
    double bound = 0;
    for (int i = 0; i < near->planes.count && bound <= threshold; i++) {
        dn_plane plane = dn_quad_plane(dn_quad_at(near->planes.groups, (unsigned)i));
        dn_polygon outside = *fragment;
        if (dn_polygon_clip(&outside, dn_plane_flipped(plane), -threshold / 2)) {
            bound = (*cuts_left)-- > 0 ? dn_max(bound, seam_bound(work, &outside, threshold, hull, cuts_left))
                                       : INFINITY;
            dn_polygon_clip(fragment, plane, threshold / 2);
        }
    }
    for (int i = 0; i < fragment->count; i++)
        bound = dn_max(bound, distance_to(work->input->kernels, near, fragment->corner[i], threshold));
    return bound;
}

static void branch_and_bound_triangle(const bound_work *work, dn_triangle whole, dn_error_bound *result,
                                      int *hull)
{
    dn_triangle stack[DN_BOUND_STACK];
    stack[0] = whole;
    vec3 normal = v3_normalize(dn_triangle_normal(&whole));
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        vec3 centre = dn_triangle_centroid(&t);
        double radius = dn_triangle_radius(&t, centre);
        dn_tolerance tolerance = dn_min_tolerance(work->input->field, centre, radius);
        if (work->sampling) {
            record_point(work, result, t.corner[0], normal, tolerance.inward, hull);
            return;
        }
        double threshold = dn_prune_threshold(work->input, result, tolerance.inward),
               bound = corner_bound(work, &t, *hull, threshold);
        if (bound > threshold) {
            double distance = record_point(work, result, centre, normal, tolerance.inward, hull);
            if (distance < 0 && radius < DN_VOXEL_SIZE)
                continue;
            threshold = dn_prune_threshold(work->input, result, tolerance.inward);
            bound =
                dn_min(corner_bound(work, &t, *hull, threshold), distance < 0 ? INFINITY : distance + radius);
        }
        if (bound > threshold && radius < SEAM_FRACTION * tolerance.outward && !result->violated) {
            dn_polygon fragment;
            dn_polygon_from_triangle(&fragment, &t);
            bound = dn_min(bound, seam_bound(work, &fragment, threshold, *hull, &(int){MAX_SEAM_CUTS}));
        }
        double min_radius = result->violated ? DN_BOUND_MIN_RADIUS * tolerance.outward
                                             : dn_min(DN_BOUND_MIN_RADIUS * tolerance.outward, threshold / 4);
        if (bound > threshold && radius > min_radius && depth + 2 <= DN_BOUND_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        } else if (bound < INFINITY) {
            result->upper_bound = dn_max(result->upper_bound, bound);
        }
    }
}

/* Goes in BVH order, in which consecutive triangles are likely to have the same nearest hull. */
static void bound_triangles(dn_context *context, int task, void *argument)
{
    bound_work *work = argument;
    const dn_bvh *bvh = &work->input->space->bvh;
    int per_task = (bvh->slot_count + work->tasks - 1) / work->tasks, hull = 0;
    dn_error_bound result = work->results[task];
    for (int slot = task * per_task; slot < (task + 1) * per_task && slot < bvh->slot_count;
         slot += work->sampling ? 1 + per_task / 16 : 1) {
        if (slot % 64 == 0)
            dn_poll(context);
        if (bvh->slots[slot] < work->input->required_triangles)
            branch_and_bound_triangle(work, dn_bvh_triangle(bvh, bvh->slots[slot]), &result, &hull);
    }
    work->results[task] = result;
}

static void pack_hulls(dn_context *context, bound_work *work, const dn_polytope *hulls, int count)
{
    for (int i = 0; i < count; i++)
        if (hulls[i].triangle_count > 0)
            DN_PUSH(context, work->hulls, pack(context, &hulls[i]));
    for (int i = 0; i < work->hulls.count; i++) {
        dn_aabb box = work->hulls.items[i].box;
        dn_quads_append(context, &work->bounds,
                        dn_quad_of(dn_aabb_centre(box), BOUND_SLACK * v3_length(dn_aabb_sides(box)) / 2),
                        DN_NO_SPHERE);
    }
    if (work->hulls.count == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "no hull has a volume; each needs four points that are not in one plane");
}

static void release_hulls(dn_context *context, bound_work *work)
{
    for (int i = 0; i < work->hulls.count; i++) {
        dn_release(context, work->hulls.items[i].planes.groups);
        dn_release(context, work->hulls.items[i].points);
    }
    dn_release(context, work->hulls.items);
    dn_release(context, work->bounds.groups);
}

dn_error_bound dn_bound_missing(dn_context *context, const dn_decomposition_input *input,
                                const dn_polytope *hulls, int count)
{
    bound_work work = {.input = input, .tasks = (int)dn_min(input->space->bvh.slot_count, MAX_TASKS)};
    pack_hulls(context, &work, hulls, count);
    dn_error_bound total = {0};
    for (int pass = 0; pass < 2; pass++) {
        work.sampling = pass == 0;
        for (int i = 0; i < work.tasks; i++)
            work.results[i] = total;
        dn_parallel_for(context, work.tasks, bound_triangles, &work);
        for (int i = 0; i < work.tasks; i++)
            dn_error_bound_merge(&total, &work.results[i]);
    }
    release_hulls(context, &work);
    return total;
}

typedef struct sample_work {
    bound_work bound;
    const vec3 *points;
    int count;
    double *distances;
} sample_work;

static void sample_points(dn_context *context, int task, void *argument)
{
    (void)context;
    const sample_work *work = argument;
    const dn_space *space = work->bound.input->space;
    int hull = 0;
    for (int i = task * DN_SAMPLES_PER_TASK; i < (task + 1) * DN_SAMPLES_PER_TASK && i < work->count; i++) {
        vec3 point = work->points[i];
        work->distances[i] = distance_to_any(&work->bound, point, 0, &hull);
        if (work->distances[i] == 0)
            continue;
        dn_triangle t = dn_bvh_triangle(&space->bvh, dn_space_nearest(space, point).triangle);
        double step = dn_min(dn_min_tolerance(work->bound.input->field, point, 0).inward, DN_VOXEL_SIZE);
        if (!is_reachable(space, point, v3_normalize(dn_triangle_normal(&t)), step))
            work->distances[i] = 0;
    }
}

void dn_sample_missing(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hulls,
                       int count, const vec3 *points, int point_count, double *distances)
{
    sample_work work = {.bound.input = input, .points = points, .count = point_count};
    work.distances = distances;
    pack_hulls(context, &work.bound, hulls, count);
    dn_parallel_for(context, (point_count + DN_SAMPLES_PER_TASK - 1) / DN_SAMPLES_PER_TASK, sample_points,
                    &work);
    release_hulls(context, &work.bound);
}
