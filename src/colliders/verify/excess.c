#include "colliders/verify/excess.h"

enum {
    FACES_PER_TASK = 8
};

typedef struct cell {
    vec3 centre;
    double radius;
    dn_nearest nearest;
    double bound; /* on the excess of all its points */
} cell;

/* The distance to one triangle is convex, so over a cell it is greatest at a corner. */
static cell look_at(const dn_space *space, const dn_triangle *t, double goal)
{
    cell c = {.centre = dn_triangle_middle(t)};
    c.radius = dn_triangle_radius(t, c.centre);
    c.nearest = dn_space_nearest(space, c.centre);
    c.bound = c.nearest.distance + c.radius;
    if (c.bound > goal) {
        dn_triangle near = dn_bvh_triangle(&space->bvh, c.nearest.triangle);
        c.bound = 0;
        for (int i = 0; i < 3; i++)
            c.bound = dn_max(c.bound, dn_triangle_distance(&near, t->corner[i]));
    }
    return c;
}

/* The excess at the centre, which also lowers the bound where the cell is shut in. */
static double settle_side(const dn_space *space, cell *c)
{
    double excess = dn_space_excess(space, c->centre, &c->nearest);
    /* In a solid that leaks, the way out to open space crosses no surface. */
    if (excess == 0 && c->radius > c->nearest.distance / 2 &&
        dn_reach_joined_node(&space->reach, c->centre, c->nearest.distance) == DN_NODE_SHELTERED)
        return 0;
    if (excess == 0)
        c->bound = dn_min(c->bound, dn_max(c->radius - c->nearest.distance, 0));
    else if (excess < c->nearest.distance && c->radius < DN_REACH_PITCH)
        c->bound = dn_min(c->bound, excess);
    return excess;
}

static double least_tolerance(const dn_decomposition_input *job, const dn_triangle *t)
{
    vec3 centre = dn_triangle_middle(t);
    return dn_field_least(job->field, centre, dn_triangle_radius(t, centre)).outward;
}

static bool find_on_face(const dn_decomposition_input *job, dn_triangle face, double share, vec3 *point)
{
    dn_triangle stack[DN_MEASURE_STACK];
    stack[0] = face;
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        double tolerance = least_tolerance(job, &t), goal = (1 + share) / 2 * tolerance;
        cell c = look_at(job->space, &t, goal);
        if (c.bound <= goal)
            continue;
        double excess = settle_side(job->space, &c);
        if (excess > share * tolerance && excess > share * dn_field_outward(job->field, c.centre)) {
            *point = c.centre;
            return true;
        }
        if (c.bound > goal && c.radius > DN_MEASURE_SMALLEST * tolerance && depth + 2 <= DN_MEASURE_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        }
    }
    return false;
}

static void find_held_witness(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hull,
                              double share, dn_point_list *points)
{
    dn_box box = dn_box_of(hull->vertices, hull->vertex_count);
    for (int i = 0; i < job->witnesses.count && hull->triangle_count > 0; i++) {
        vec3 point = job->witnesses.items[i];
        if (dn_box_distance2(box, point) == 0 && dn_polytope_holds(hull, point, 0) &&
            dn_exceeds_tolerance(job, point, share)) {
            DN_PUSH(context, *points, point);
            return;
        }
    }
}

bool dn_exceeds_tolerance(const dn_decomposition_input *job, vec3 point, double share)
{
    dn_nearest nearest = dn_space_nearest(job->space, point);
    return dn_space_excess(job->space, point, &nearest) > share * dn_field_outward(job->field, point);
}

void dn_find_excess(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hull,
                    double share, dn_point_list *points)
{
    for (int i = 0; i < hull->triangle_count; i++) {
        vec3 point;
        dn_poll(context);
        if (find_on_face(job, dn_polytope_triangle(hull, i), share, &point))
            DN_PUSH(context, *points, point);
    }
    find_held_witness(context, job, hull, share, points);
    if (job->regions)
        dn_find_excess(context, job->regions, hull, share, points);
}

static void note_excess(const dn_decomposition_input *job, dn_measure *measure, double excess, vec3 point)
{
    if (excess == 0 || !dn_is_measured(job, point))
        return;
    dn_measure_note(measure, excess, point);
    if (!measure->broken && excess > job->field->finest * job->field->scale.outward)
        measure->broken = excess > dn_field_outward(job->field, point);
}

static void measure_face(const dn_decomposition_input *job, dn_triangle face, dn_measure *measure)
{
    dn_triangle stack[DN_MEASURE_STACK];
    stack[0] = face;
    for (int depth = 1; depth > 0;) {
        dn_triangle t = stack[--depth];
        double tolerance = least_tolerance(job, &t), goal = dn_measure_goal(job, measure, tolerance);
        cell c = look_at(job->space, &t, goal);
        if (c.bound > goal || c.nearest.distance > measure->found)
            note_excess(job, measure, settle_side(job->space, &c), c.centre);
        if (c.bound > goal && c.radius > DN_MEASURE_SMALLEST * tolerance && depth + 2 <= DN_MEASURE_STACK) {
            dn_triangle_bisect(&t, stack + depth);
            depth += 2;
        } else {
            measure->bound = dn_max(measure->bound, c.bound);
        }
    }
}

typedef struct face_run {
    const dn_polytope *hull;
    int first;
    dn_measure measure;
} face_run;

typedef struct measuring {
    const dn_decomposition_input *job;
    DN_LIST(face_run) runs;
} measuring;

/* A quick lower bound, so that the proof wastes no time on faces that are far from the worst. */
static void glance_at_faces(dn_context *context, int index, void *argument)
{
    (void)context;
    const measuring *work = argument;
    face_run *run = &work->runs.items[index];
    for (int i = run->first; i < run->first + FACES_PER_TASK && i < run->hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(run->hull, i);
        const vec3 points[5] = {t.corner[0], t.corner[1], t.corner[2], dn_triangle_middle(&t),
                                v3_mix(t.corner[0], t.corner[1], 0.5)};
        for (int k = 0; k < 5; k++) {
            dn_nearest nearest = dn_space_nearest(work->job->space, points[k]);
            if (nearest.distance > run->measure.found)
                note_excess(work->job, &run->measure, dn_space_excess(work->job->space, points[k], &nearest),
                            points[k]);
        }
    }
}

static void measure_faces(dn_context *context, int index, void *argument)
{
    (void)context;
    const measuring *work = argument;
    face_run *run = &work->runs.items[index];
    dn_measure measure = run->measure;
    for (int i = run->first; i < run->first + FACES_PER_TASK && i < run->hull->triangle_count; i++)
        measure_face(work->job, dn_polytope_triangle(run->hull, i), &measure);
    run->measure = measure;
}

dn_measure dn_measure_excess(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hulls,
                             int count)
{
    measuring work = {.job = job};
    for (int i = 0; i < count; i++)
        for (int first = 0; first < hulls[i].triangle_count; first += FACES_PER_TASK)
            DN_PUSH(context, work.runs, (face_run){.hull = &hulls[i], .first = first});
    dn_measure total = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < work.runs.count; i++)
            work.runs.items[i].measure = total;
        dn_parallel_for(context, work.runs.count, pass == 0 ? glance_at_faces : measure_faces, &work);
        for (int i = 0; i < work.runs.count; i++)
            dn_measure_merge(&total, &work.runs.items[i].measure);
    }
    dn_release(context, work.runs.items);
    return total;
}
