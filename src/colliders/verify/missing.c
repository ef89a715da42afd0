#include "colliders/verify/missing.h"

#include "core/geometry/gjk.h"
#include "core/geometry/polygon.h"

enum {
    MAX_TASKS = 256,
    MAX_SEAM_CUTS = 12
};

/* Of the outward tolerance: triangles this small are cut along the seams instead of halved. */
#define SEAM_SHARE 0.05

typedef struct packed_hull {
    dn_quads planes;
    dn_points8 *points;
    int groups;
    dn_box box;
} packed_hull;

typedef struct measuring {
    const dn_decomposition_input *job;
    DN_LIST(packed_hull) hulls;
    int tasks;
    bool glancing; /* at corners only, for a quick lower bound */
    dn_measure measures[MAX_TASKS];
} measuring;

static packed_hull pack(dn_context *context, const dn_polytope *hull)
{
    packed_hull packed = {.points = dn_points_pack(context, hull->vertices, hull->vertex_count),
                          .groups = dn_lane_groups(hull->vertex_count),
                          .box = dn_box_of(hull->vertices, hull->vertex_count)};
    packed.planes = dn_polytope_planes(context, hull);
    return packed;
}

/* Infinite if it is plainly over `limit`. */
static double distance_to(const dn_kernels *kernels, const packed_hull *hull, vec3 point, double limit)
{
    if (dn_box_distance2(hull->box, point) > limit * limit)
        return INFINITY;
    double height =
        kernels->height(hull->planes.groups, dn_lane_groups(hull->planes.count), dn_quad_of(point, 0));
    if (height <= 0)
        return 0;
    return height > limit ? INFINITY
                          : dn_cloud_distance(kernels, (dn_cloud){hull->points, hull->groups}, point);
}

/* Starts from the hull at `*nearest`, and stops at one within `enough`. */
static double distance_to_any(const measuring *work, vec3 point, double enough, int *nearest)
{
    double least = distance_to(work->job->kernels, &work->hulls.items[*nearest], point, INFINITY);
    for (int i = 0, first = *nearest; i < work->hulls.count && least > enough; i++) {
        double distance =
            i == first ? INFINITY : distance_to(work->job->kernels, &work->hulls.items[i], point, least);
        if (distance < least) {
            least = distance;
            *nearest = i;
        }
    }
    return least;
}

/* Near the outside, or beside a gap that the grid cannot see. */
static bool can_be_touched(const dn_space *space, vec3 point, vec3 normal, double step)
{
    if (dn_reach_is_near_outside(&space->reach, point))
        return true;
    for (int side = -1; space->narrow_ways_count && side <= 1; side += 2) {
        vec3 beside = v3_mul_add(point, normal, side * step);
        dn_nearest nearest = dn_space_nearest(space, beside);
        if (dn_space_is_open(space, beside, &nearest))
            return true;
    }
    return false;
}

/* Returns the point's distance, or -1 if it would count but cannot be touched. */
static double note_point(const measuring *work, dn_measure *measure, vec3 point, vec3 normal,
                         double tolerance, int *hull)
{
    double harmless = measure->broken ? measure->found : dn_min(measure->found, tolerance);
    double distance = distance_to_any(work, point, work->glancing ? harmless : 0, hull);
    if (distance <= harmless || !dn_is_measured(work->job, point))
        return distance;
    if (!can_be_touched(work->job->space, point, normal, dn_min(tolerance, DN_REACH_PITCH)))
        return -1;
    dn_measure_note(measure, distance, point);
    measure->broken |= distance > tolerance && distance > dn_field_least(work->job->field, point, 0).inward;
    return distance;
}

/* The distance to one hull is convex, so over a triangle it is greatest at a corner. */
static double corner_bound(const measuring *work, const dn_triangle *t, int hull, double goal)
{
    double bound = 0;
    for (int i = 0; i < 3 && bound <= goal; i++)
        bound = dn_max(bound, distance_to(work->job->kernels, &work->hulls.items[hull], t->corner[i], goal));
    return bound;
}

/* For a scrap of surface across a seam between hulls: the part in the hull nearest to its middle is
 * bounded by that hull, and each other part likewise. */
static double seam_bound(const measuring *work, dn_polygon *scrap, double goal, int hull, int *cuts_left)
{
    if (distance_to_any(work, dn_polygon_middle(scrap), 0, &hull) > goal)
        return INFINITY;
    const packed_hull *near = &work->hulls.items[hull];
    double bound = 0;
    for (int i = 0; i < near->planes.count && bound <= goal; i++) {
        dn_plane plane = dn_quad_plane(dn_quad_at(near->planes.groups, (unsigned)i));
        dn_polygon outside = *scrap;
        if (dn_polygon_clip(&outside, dn_plane_flipped(plane), -goal / 2)) {
            bound = (*cuts_left)-- > 0 ? dn_max(bound, seam_bound(work, &outside, goal, hull, cuts_left))
                                       : INFINITY;
            dn_polygon_clip(scrap, plane, goal / 2);
        }
    }
    for (int i = 0; i < scrap->count; i++)
        bound = dn_max(bound, distance_to(work->job->kernels, near, scrap->corner[i], goal));
    return bound;
}

static void measure_triangle(const measuring *work, dn_triangle whole, dn_measure *measure, int *hull)
{
    dn_triangle stack[DN_MEASURE_STACK];
    stack[0] = whole;
    vec3 normal = v3_unit(dn_triangle_normal(&whole));
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        vec3 centre = dn_triangle_middle(&t);
        double radius = dn_triangle_radius(&t, centre);
        dn_tolerance tolerance = dn_field_least(work->job->field, centre, radius);
        if (work->glancing) {
            note_point(work, measure, t.corner[0], normal, tolerance.inward, hull);
            return;
        }
        double goal = dn_measure_goal(work->job, measure, tolerance.inward),
               bound = corner_bound(work, &t, *hull, goal);
        if (bound > goal) {
            double distance = note_point(work, measure, centre, normal, tolerance.inward, hull);
            if (distance < 0 && radius < DN_REACH_PITCH)
                continue;
            goal = dn_measure_goal(work->job, measure, tolerance.inward);
            bound = dn_min(corner_bound(work, &t, *hull, goal), distance < 0 ? INFINITY : distance + radius);
        }
        if (bound > goal && radius < SEAM_SHARE * tolerance.outward && !measure->broken) {
            dn_polygon scrap;
            dn_polygon_from_triangle(&scrap, &t);
            bound = dn_min(bound, seam_bound(work, &scrap, goal, *hull, &(int){MAX_SEAM_CUTS}));
        }
        double smallest = measure->broken ? DN_MEASURE_SMALLEST * tolerance.outward
                                          : dn_min(DN_MEASURE_SMALLEST * tolerance.outward, goal / 4);
        if (bound > goal && radius > smallest && depth + 2 <= DN_MEASURE_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        } else if (bound < INFINITY) {
            measure->bound = dn_max(measure->bound, bound);
        }
    }
}

/* In the tree's order, where the hull of one triangle is likely that of the next. */
static void measure_triangles(dn_context *context, int task, void *argument)
{
    measuring *work = argument;
    const dn_bvh *bvh = &work->job->space->bvh;
    int per_task = (bvh->slot_count + work->tasks - 1) / work->tasks, hull = 0;
    dn_measure measure = work->measures[task];
    for (int slot = task * per_task; slot < (task + 1) * per_task && slot < bvh->slot_count;
         slot += work->glancing ? 1 + per_task / 16 : 1) {
        if (slot % 64 == 0)
            dn_poll(context);
        if (bvh->slots[slot] < work->job->required_triangles)
            measure_triangle(work, dn_bvh_triangle(bvh, bvh->slots[slot]), &measure, &hull);
    }
    work->measures[task] = measure;
}

static void pack_hulls(dn_context *context, measuring *work, const dn_polytope *hulls, int count)
{
    for (int i = 0; i < count; i++)
        if (hulls[i].triangle_count > 0)
            DN_PUSH(context, work->hulls, pack(context, &hulls[i]));
    if (work->hulls.count == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "no hull has a volume; each needs four points that are not in one plane");
}

static void release_hulls(dn_context *context, measuring *work)
{
    for (int i = 0; i < work->hulls.count; i++) {
        dn_release(context, work->hulls.items[i].planes.groups);
        dn_release(context, work->hulls.items[i].points);
    }
    dn_release(context, work->hulls.items);
}

dn_measure dn_measure_missing(dn_context *context, const dn_decomposition_input *job,
                              const dn_polytope *hulls, int count)
{
    measuring work = {.job = job, .tasks = (int)dn_min(job->space->bvh.slot_count, MAX_TASKS)};
    pack_hulls(context, &work, hulls, count);
    dn_measure total = {0};
    for (int pass = 0; pass < 2; pass++) {
        work.glancing = pass == 0;
        for (int i = 0; i < work.tasks; i++)
            work.measures[i] = total;
        dn_parallel_for(context, work.tasks, measure_triangles, &work);
        for (int i = 0; i < work.tasks; i++)
            dn_measure_merge(&total, &work.measures[i]);
    }
    release_hulls(context, &work);
    return total;
}

void dn_sample_missing(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hulls,
                       int count, const vec3 *points, int point_count, double *distances)
{
    measuring work = {.job = job};
    pack_hulls(context, &work, hulls, count);
    for (int i = 0, hull = 0; i < point_count; i++) {
        if (i % 256 == 0)
            dn_poll(context);
        distances[i] = distance_to_any(&work, points[i], 0, &hull);
        if (distances[i] == 0)
            continue;
        dn_triangle t = dn_bvh_triangle(&job->space->bvh, dn_space_nearest(job->space, points[i]).triangle);
        double step = dn_min(dn_field_least(job->field, points[i], 0).inward, DN_REACH_PITCH);
        if (!can_be_touched(job->space, points[i], v3_unit(dn_triangle_normal(&t)), step))
            distances[i] = 0;
    }
    release_hulls(context, &work);
}
