#include "colliders/decompose/free_spheres.h"

#include "core/geometry/polytope.h"
#include "core/math/random.h"

enum {
    PROBES_PER_PATCH = 2,
    PROBES_PER_TASK = 16,
    TASKS_PER_BATCH = 16,
    MAX_FINDINGS = 4 /* at a point: a ball and a tip, for the job and for its regions */
};

/* Larger balls are as good as half-spaces, and would cost precision. */
#define LARGEST_CLEARANCE 2.0

/* A probe's point is this share of the tolerance from the surface. */
#define WITNESS_SHARE 0.985

static dn_quad sphere_of(const dn_balls *balls, const dn_free_sphere *ball)
{
    return dn_quad_of(ball->centre, dn_ball_radius(ball, DN_SHARE_BALLS * balls->tightness));
}

void dn_balls_init(dn_context *context, dn_balls *balls, const dn_decomposition_input *job)
{
    *balls = (dn_balls){.tightness = 1};
    dn_hull hull = {0};
    if (dn_hull_start(context, &hull, job->space->vertices, job->space->mesh->vertex_count, 1e-3)) {
        dn_hull_expand(context, &hull, 100);
        double left_out = 1e-3;
        for (int i = 0; i < hull.faces.count; i++)
            if (hull.faces.items[i].alive && hull.faces.items[i].waiting >= 0)
                left_out = dn_max(left_out, hull.faces.items[i].waiting_height);
        for (int i = 0; i < hull.faces.count; i++) {
            dn_plane plane = hull.faces.items[i].plane;
            if (hull.faces.items[i].alive)
                dn_planes_append(context, &balls->outer, (dn_plane){plane.normal, plane.offset + left_out});
        }
    }
    dn_hull_release(context, &hull);
}

void dn_balls_add(dn_context *context, dn_balls *balls, dn_free_sphere ball)
{
    DN_PUSH(context, balls->all, ball);
    dn_quads_append(context, &balls->spheres, sphere_of(balls, &ball), DN_NO_SPHERE);
}

void dn_balls_set_tightness(dn_balls *balls, double tightness)
{
    balls->tightness = tightness;
    for (int i = 0; i < balls->all.count; i++)
        dn_quad_set(balls->spheres.groups, (unsigned)i, sphere_of(balls, &balls->all.items[i]));
}

void dn_balls_release(dn_context *context, dn_balls *balls)
{
    dn_release(context, balls->all.items);
    dn_release(context, balls->spheres.groups);
    dn_release(context, balls->outer.groups);
}

/* A ball that stands on the surface at `foot`. */
typedef struct standing_ball {
    dn_free_sphere ball;
    vec3 foot, up;
    vec3 stop; /* the other point of the surface that it touches, if it is not the largest */
} standing_ball;

/* The radius at which a ball standing at `foot` comes within `gap` of `point`. */
static double radius_to_touch(const standing_ball *b, vec3 point, double gap)
{
    vec3 offset = v3_sub(point, b->foot);
    return (v3_dot(offset, offset) - gap * gap) / (2 * (v3_dot(offset, b->up) + gap));
}

/* The shrinking ball of Ma, Bae and Choi 2012. It is known to be at least `least` in radius. */
static standing_ball stand_ball(const dn_decomposition_input *job, vec3 foot, vec3 up, double least,
                                double tolerance)
{
    standing_ball b = {.foot = foot, .up = up, .stop = foot};
    double radius = LARGEST_CLEARANCE, clearance = 0, slack = 0.005 * tolerance;
    for (int step = 0;; step++) {
        dn_nearest nearest = dn_bvh_nearest(&job->space->bvh, v3_mul_add(foot, up, radius), radius - slack);
        clearance = nearest.distance;
        if (nearest.triangle < 0 || radius <= least || step == 30)
            break;
        b.stop = nearest.point;
        radius = dn_clamp(radius_to_touch(&b, b.stop, 0), least, radius);
    }
    /* A coarser zone across the gap keeps its own room. */
    vec3 toward = v3_unit(v3_sub(v3_mul_add(foot, up, radius), b.stop));
    double extra = dn_field_outward(job->field, v3_mul_add(b.stop, toward, tolerance)) - tolerance;
    if (extra > 0 && radius < LARGEST_CLEARANCE) {
        double smaller = dn_clamp(radius_to_touch(&b, b.stop, extra), least, radius);
        clearance -= radius - smaller;
        radius = smaller;
    }
    b.ball = (dn_free_sphere){v3_mul_add(foot, up, radius), clearance, tolerance};
    return b;
}

static bool is_wanted(const dn_decomposition_input *job, const dn_balls *known, vec3 witness)
{
    if (!known)
        return true;
    dn_quad point = dn_quad_of(witness, 0);
    dn_lane_set hit;
    return job->kernels->height(known->outer.groups, dn_lane_groups(known->outer.count), point) <= 0 &&
           job->kernels->overlapping(known->spheres.groups, dn_lane_groups(known->spheres.count), point, &hit,
                                     1) == 0;
}

/* A ball that has grown through a leak into the solid shrinks until its centre is out again. */
static bool keep_in_open(const dn_space *space, standing_ball *b, double least)
{
    dn_free_sphere *ball = &b->ball;
    while (ball->clearance > DN_SHARE_BALLS * ball->tolerance) {
        if (dn_space_is_open(space, ball->centre, &(dn_nearest){.distance = ball->clearance}))
            return true;
        double radius = v3_distance(ball->centre, b->foot), smaller = dn_max(0.8 * radius, least);
        if (radius < 1.001 * least)
            break;
        ball->centre = v3_mul_add(b->foot, b->up, smaller);
        ball->clearance = dn_min(ball->clearance, smaller);
        b->stop = b->foot;
    }
    return false;
}

typedef struct finding {
    dn_free_sphere ball;
    vec3 witness;
} finding;

/* The ball on the line from the surface through `point`, if there is forbidden space on it. */
static bool find_ball(const dn_decomposition_input *job, const dn_balls *known, vec3 point,
                      standing_ball *found, vec3 *witness)
{
    dn_nearest nearest = dn_space_nearest(job->space, point);
    double tolerance = dn_field_outward(job->field, point);
    if (nearest.distance < 0.2 * tolerance)
        return false;
    vec3 up = v3_scale(v3_sub(point, nearest.point), 1 / nearest.distance);
    *witness = v3_mul_add(nearest.point, up, WITNESS_SHARE * tolerance);
    if (!is_wanted(job, known, *witness) ||
        dn_space_excess(job->space, point, &nearest) < dn_min(nearest.distance, WITNESS_SHARE * tolerance))
        return false;
    *found = stand_ball(job, nearest.point, up, nearest.distance, tolerance);
    return keep_in_open(job->space, found, nearest.distance);
}

/* Between two walls that meet, forbidden space ends in a tip that probes would seldom hit. */
static bool find_tip(const standing_ball *b, vec3 *tip)
{
    vec3 inward = v3_sub(v3_unit(v3_sub(b->stop, b->ball.centre)), b->up);
    double cosine = v3_length(inward) / 2,
           way = (b->ball.clearance - b->ball.tolerance) / dn_max(cosine, 1e-9);
    *tip = v3_mul_add(b->ball.centre, v3_unit(inward), way);
    return cosine < 0.98 && way < dn_max(8 * b->ball.tolerance, 0.1) && way > 0.02 * b->ball.tolerance;
}

static int find_balls(const dn_decomposition_input *job, const dn_balls *known, vec3 point, finding *found)
{
    int count = 0;
    standing_ball b;
    while (count < 2 && find_ball(job, known, point, &b, &found[count].witness)) {
        found[count++].ball = b.ball;
        if (!find_tip(&b, &point))
            break;
    }
    return job->regions ? count + find_balls(job->regions, known, point, found + count) : count;
}

void dn_balls_around(dn_context *context, const dn_decomposition_input *job, vec3 point, dn_ball_list *found)
{
    finding findings[MAX_FINDINGS];
    int count = find_balls(job, NULL, point, findings);
    for (int i = 0; i < count; i++)
        DN_PUSH(context, *found, findings[i].ball);
}

typedef struct probing {
    const dn_decomposition_input *job;
    const dn_balls *balls;
    const dn_patch *patches;
    const int *order;
    int count; /* of the order that is left */
    uint64_t seed;
    finding found[TASKS_PER_BATCH][2 * MAX_FINDINGS * PROBES_PER_TASK];
    int found_counts[TASKS_PER_BATCH];
} probing;

static void probe_patches(dn_context *context, int task, void *argument)
{
    (void)context;
    probing *work = argument;
    const dn_space *space = work->job->space;
    uint64_t random = dn_hash(work->seed + (uint64_t)task);
    int found = 0;
    for (int i = task * PROBES_PER_TASK; i < (task + 1) * PROBES_PER_TASK && i < work->count; i++) {
        const dn_patch *patch = &work->patches[work->order[i]];
        const dn_corner *corner = &patch->corners[dn_random_below(&random, patch->corner_count)];
        if (corner->triangle < 0)
            continue;
        dn_triangle t = dn_bvh_triangle(&space->bvh, corner->triangle);
        vec3 normal = v3_unit(dn_triangle_normal(&t));
        vec3 from = v3_mix(dn_corner_at(corner), dn_quad_xyz(patch->bound), dn_random_share(&random));
        double height = dn_max(patch->tolerance, 0.5 * patch->bound.w);
        from = v3_mul_add(from, dn_random_vector(&random), 0.6 * height);
        for (int side = 0; side < (dn_space_component(space, corner->triangle)->closed ? 1 : 2); side++)
            found +=
                find_balls(work->job, work->balls, v3_mul_add(from, normal, side == 0 ? height : -height),
                           work->found[task] + found);
    }
    work->found_counts[task] = found;
}

void dn_balls_probe(dn_context *context, dn_balls *balls, const dn_decomposition_input *job,
                    const dn_patch *patches, int count)
{
    /* In a shuffled order the probes of one batch seldom find the same ball. */
    int total = PROBES_PER_PATCH * count, *order = DN_NEW(context, int, total);
    uint64_t random = (uint64_t)balls->all.count;
    for (int i = 0; i < total; i++) {
        int other = dn_random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = i % count;
    }
    probing *work = DN_NEW(context, probing, 1);
    work->job = job;
    work->balls = balls;
    work->patches = patches;
    for (int first = 0; first < total; first += TASKS_PER_BATCH * PROBES_PER_TASK) {
        work->order = order + first;
        work->count = total - first;
        work->seed = dn_random(&random);
        dn_parallel_for(context, TASKS_PER_BATCH, probe_patches, work);
        int fresh = balls->spheres.count / DN_LANES;
        for (int task = 0; task < TASKS_PER_BATCH; task++) {
            for (int i = 0; i < work->found_counts[task]; i++) {
                const finding *f = &work->found[task][i];
                dn_lane_set hit;
                if (balls->spheres.count == 0 ||
                    job->kernels->overlapping(balls->spheres.groups + fresh,
                                              dn_lane_groups(balls->spheres.count) - fresh,
                                              dn_quad_of(f->witness, 0), &hit, 1) == 0)
                    dn_balls_add(context, balls, f->ball);
            }
        }
    }
    dn_release(context, work);
    dn_release(context, order);
}

bool dn_balls_admit(const dn_balls *balls, const dn_decomposition_input *job, const dn_patch *patch,
                    double share)
{
    dn_quad probe = patch->bound;
    probe.w += (float)((DN_SHARE_BALLS * balls->tightness - share) * patch->tolerance);
    int groups = dn_lane_groups(balls->spheres.count);
    dn_lane_set near;
    for (int first = 0; first < groups && job->kernels->overlapping(balls->spheres.groups + first,
                                                                    groups - first, probe, &near, 1) > 0;
         first++) {
        first += near.group;
        for (; near.bits; near.bits &= near.bits - 1) {
            const dn_free_sphere *ball = &balls->all.items[first * DN_LANES + __builtin_ctz(near.bits)];
            dn_gap_query query = {.cloud = dn_patch_cloud(patch),
                                  .centre = ball->centre,
                                  .needed = dn_ball_radius(ball, share),
                                  .accuracy = 1};
            if (dn_gjk(job->kernels, &query, &(dn_simplex){0}).width < query.needed)
                return false;
        }
    }
    return true;
}
