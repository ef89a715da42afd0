/* Bounds the excess by branch and bound over the hulls' faces. */
#include "colliders/verify/excess.h"

enum {
    FACES_PER_TASK = 8
};

typedef struct cell {
    vec3 centre;
    double radius;
    dn_nearest nearest;
    double bound; /* upper bound on the excess of all its points */
} cell;

/* The distance to one triangle is convex, so over a cell it is greatest at a corner. */
static cell bound_cell(const dn_space *space, const dn_triangle *t, double threshold)
{
    cell c = {.centre = dn_triangle_centroid(t)};
    c.radius = dn_triangle_radius(t, c.centre);
    c.nearest = dn_space_nearest(space, c.centre);
    c.bound = c.nearest.distance + c.radius;
    if (c.bound <= threshold || c.nearest.distance > threshold)
        return c;
    dn_triangle near = dn_bvh_triangle(&space->bvh, c.nearest.triangle);
    double farthest = 0;
    for (int i = 0; i < 3 && farthest <= threshold; i++)
        farthest = dn_max(farthest, dn_triangle_distance(&near, t->corner[i]));
    if (farthest <= threshold)
        c.bound = farthest;
    return c;
}

/* Returns the excess at the centre, and tightens the bound where the cell is enclosed. */
static double refine_by_side(const dn_space *space, cell *c)
{
    /* In a leaky solid, the path to free space crosses no surface. So a large cell there is bisected whatever
     * its winding number, and its halves show any excess. */
    bool may_leak = c->radius > c->nearest.distance / 2 &&
                    dn_flood_grid_label(&space->grid, c->centre, c->nearest.distance) == DN_NODE_SHELTERED;
    double excess =
        may_leak && c->radius >= DN_VOXEL_SIZE ? 0 : dn_space_excess(space, c->centre, &c->nearest);
    if (excess == 0 && may_leak)
        return 0;
    if (excess == 0 && dn_space_may_leave_hollow(space, c->centre, &c->nearest, c->radius))
        return 0;
    if (excess == 0)
        c->bound = dn_min(c->bound, dn_max(c->radius - c->nearest.distance, 0));
    else if (excess < c->nearest.distance && c->radius < DN_VOXEL_SIZE)
        c->bound = dn_min(c->bound, excess);
    return excess;
}

/* The inside test may cost a winding number. It is needless if the cell must be bisected even when it is
 * enclosed. */
static bool side_may_prune(const cell *c, double threshold)
{
    return c->bound > threshold &&
           (c->radius - c->nearest.distance <= threshold || c->radius < DN_VOXEL_SIZE);
}

static double min_tolerance(const dn_decomposition_input *input, const dn_triangle *t)
{
    vec3 centre = dn_triangle_centroid(t);
    return dn_min_tolerance(input->field, centre, dn_triangle_radius(t, centre)).outward;
}

static bool find_on_face(const dn_decomposition_input *input, dn_triangle face, double fraction, vec3 *point)
{
    dn_triangle stack[DN_BOUND_STACK];
    stack[0] = face;
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        double tolerance = min_tolerance(input, &t), threshold = (1 + fraction) / 2 * tolerance;
        cell c = bound_cell(input->space, &t, threshold);
        if (c.bound <= threshold)
            continue;
        double excess = c.nearest.distance > fraction * tolerance || side_may_prune(&c, threshold)
                            ? refine_by_side(input->space, &c)
                            : 0;
        if (excess > fraction * tolerance &&
            excess > fraction * dn_outward_tolerance(input->field, c.centre)) {
            *point = c.centre;
            return true;
        }
        if (c.bound > threshold && c.radius > DN_BOUND_MIN_RADIUS * tolerance &&
            depth + 2 <= DN_BOUND_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        }
    }
    return false;
}

static void find_contained_witness(dn_context *context, const dn_decomposition_input *input,
                                   const dn_polytope *hull, double fraction, dn_point_list *points)
{
    dn_aabb box = dn_aabb_of(hull->vertices, hull->vertex_count);
    for (int i = 0; i < input->witnesses.count && hull->triangle_count > 0; i++) {
        vec3 point = input->witnesses.items[i];
        if (dn_aabb_distance2(box, point) == 0 && dn_polytope_contains(hull, point, 0) &&
            dn_exceeds_tolerance(input, point, fraction)) {
            DN_PUSH(context, *points, point);
            return;
        }
    }
}

bool dn_exceeds_tolerance(const dn_decomposition_input *input, vec3 point, double fraction)
{
    dn_nearest nearest = dn_space_nearest(input->space, point);
    return dn_space_excess(input->space, point, &nearest) >
           fraction * dn_outward_tolerance(input->field, point);
}

void dn_find_new_excess(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hull,
                        const bool *is_verified, double fraction, dn_point_list *points)
{
    for (int i = 0; i < hull->triangle_count; i++) {
        vec3 point;
        dn_poll(context);
        if (!(is_verified && is_verified[i]) &&
            find_on_face(input, dn_polytope_triangle(hull, i), fraction, &point))
            DN_PUSH(context, *points, point);
    }
    find_contained_witness(context, input, hull, fraction, points);
    if (input->regions)
        dn_find_new_excess(context, input->regions, hull, is_verified, fraction, points);
}

static void record_excess(const dn_decomposition_input *input, dn_error_bound *result, double excess,
                          vec3 point)
{
    if (excess == 0 || !dn_is_measured(input, point))
        return;
    dn_error_bound_sample(result, excess, point);
    if (!result->violated && excess > input->field->finest * input->field->scale.outward)
        result->violated = excess > dn_outward_tolerance(input->field, point);
}

static void branch_and_bound_face(const dn_decomposition_input *input, dn_triangle face,
                                  dn_error_bound *result)
{
    dn_triangle stack[DN_BOUND_STACK];
    stack[0] = face;
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        double tolerance = min_tolerance(input, &t), threshold = dn_prune_threshold(input, result, tolerance);
        cell c = bound_cell(input->space, &t, threshold);
        if (c.nearest.distance > dn_min(result->lower_bound, tolerance) || side_may_prune(&c, threshold))
            record_excess(input, result, refine_by_side(input->space, &c), c.centre);
        if (c.bound > threshold && c.radius > DN_BOUND_MIN_RADIUS * tolerance &&
            depth + 2 <= DN_BOUND_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        } else {
            result->upper_bound = dn_max(result->upper_bound, c.bound);
        }
    }
}

typedef struct face_run {
    const dn_polytope *hull;
    int first;
    dn_error_bound result;
} face_run;

typedef struct bound_work {
    const dn_decomposition_input *input;
    DN_LIST(face_run) runs;
} bound_work;

/* Finds a quick lower bound, so that branch and bound prunes the faces that are far from the worst. */
static void sample_faces(dn_context *context, int index, void *argument)
{
    (void)context;
    const bound_work *work = argument;
    face_run *run = &work->runs.items[index];
    for (int i = run->first; i < run->first + FACES_PER_TASK && i < run->hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(run->hull, i);
        const vec3 points[5] = {t.corner[0], t.corner[1], t.corner[2], dn_triangle_centroid(&t),
                                v3_lerp(t.corner[0], t.corner[1], 0.5)};
        for (int k = 0; k < 5; k++) {
            dn_nearest nearest = dn_space_nearest(work->input->space, points[k]);
            if (nearest.distance > run->result.lower_bound)
                record_excess(work->input, &run->result,
                              dn_space_excess(work->input->space, points[k], &nearest), points[k]);
        }
    }
}

static void bound_faces(dn_context *context, int index, void *argument)
{
    (void)context;
    const bound_work *work = argument;
    face_run *run = &work->runs.items[index];
    dn_error_bound result = run->result;
    for (int i = run->first; i < run->first + FACES_PER_TASK && i < run->hull->triangle_count; i++)
        branch_and_bound_face(work->input, dn_polytope_triangle(run->hull, i), &result);
    run->result = result;
}

dn_error_bound dn_bound_excess(dn_context *context, const dn_decomposition_input *input,
                               const dn_polytope *hulls, int count)
{
    bound_work work = {.input = input};
    for (int i = 0; i < count; i++)
        for (int first = 0; first < hulls[i].triangle_count; first += FACES_PER_TASK)
            DN_PUSH(context, work.runs, (face_run){.hull = &hulls[i], .first = first});
    dn_error_bound total = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < work.runs.count; i++)
            work.runs.items[i].result = total;
        dn_parallel_for(context, work.runs.count, pass == 0 ? sample_faces : bound_faces, &work);
        for (int i = 0; i < work.runs.count; i++)
            dn_error_bound_merge(&total, &work.runs.items[i].result);
    }
    dn_release(context, work.runs.items);
    return total;
}
