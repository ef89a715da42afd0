/* Samples the medial axis of the free space with the shrinking-ball algorithm. */
#include "colliders/decompose/free_spheres.h"

#include "core/geometry/polytope.h"
#include "core/math/random.h"

enum {
    PROBES_PER_PATCH = 2,
    PROBES_PER_TASK = 16,
    TASKS_PER_BATCH = 16,
    MAX_CANDIDATES = 4 /* per point: a sphere and a tip, for the input and for its regions */
};

/* Larger spheres are as good as half-spaces, and would cost precision. */
#define MAX_CLEARANCE 2.0

/* A probe's witness point is this fraction of the tolerance from the surface. */
#define WITNESS_FRACTION 0.985

static dn_quad sphere_of(const dn_free_spheres *spheres, const dn_free_sphere *sphere)
{
    return dn_quad_of(sphere->centre, dn_free_sphere_radius(sphere, DN_BUDGET_SPHERES * spheres->tightness));
}

void dn_free_spheres_init(dn_context *context, dn_free_spheres *spheres, const dn_decomposition_input *input)
{
    *spheres = (dn_free_spheres){.tightness = 1};
    dn_quickhull hull = {0};
    if (dn_quickhull_init(context, &hull, input->space->vertices, input->space->mesh->vertex_count, 1e-3)) {
        dn_quickhull_expand(context, &hull, 100);
        double left_out = 1e-3;
        for (int i = 0; i < hull.faces.count; i++)
            if (hull.faces.items[i].alive && hull.faces.items[i].outside_set >= 0)
                left_out = dn_max(left_out, hull.faces.items[i].outside_height);
        for (int i = 0; i < hull.faces.count; i++) {
            dn_plane plane = hull.faces.items[i].plane;
            if (hull.faces.items[i].alive)
                dn_planes_append(context, &spheres->outer, (dn_plane){plane.normal, plane.offset + left_out});
        }
    }
    dn_quickhull_release(context, &hull);
}

void dn_free_spheres_add(dn_context *context, dn_free_spheres *spheres, dn_free_sphere sphere)
{
    DN_PUSH(context, spheres->all, sphere);
    dn_quads_append(context, &spheres->packed, sphere_of(spheres, &sphere), DN_NO_SPHERE);
}

void dn_free_spheres_set_tightness(dn_free_spheres *spheres, double tightness)
{
    spheres->tightness = tightness;
    for (int i = 0; i < spheres->all.count; i++)
        dn_quad_set(spheres->packed.groups, (unsigned)i, sphere_of(spheres, &spheres->all.items[i]));
}

void dn_free_spheres_release(dn_context *context, dn_free_spheres *spheres)
{
    dn_release(context, spheres->all.items);
    dn_release(context, spheres->packed.groups);
    dn_release(context, spheres->outer.groups);
}

/* A sphere that is tangent to the surface. */
typedef struct tangent_sphere {
    dn_free_sphere sphere;
    vec3 tangent_point, up;
    vec3 second_contact; /* where else it touches the surface, unless it has the maximum radius */
} tangent_sphere;

/* Returns the radius at which the tangent sphere comes within `gap` of `point`. */
static double radius_to_touch(const tangent_sphere *b, vec3 point, double gap)
{
    vec3 offset = v3_sub(point, b->tangent_point);
    return (v3_dot(offset, offset) - gap * gap) / (2 * (v3_dot(offset, b->up) + gap));
}

/* Runs the shrinking-ball algorithm of Ma, Bae and Choi 2012. The radius is known to be at least
 * `min_radius`. */
static tangent_sphere shrink_sphere(const dn_decomposition_input *input, vec3 tangent_point, vec3 up,
                                    double min_radius, double tolerance)
{
    tangent_sphere b = {.tangent_point = tangent_point, .up = up, .second_contact = tangent_point};
    double radius = MAX_CLEARANCE, clearance = 0, slack = 0.005 * tolerance;
    for (int step = 0;; step++) {
        dn_nearest nearest =
            dn_bvh_nearest(&input->space->bvh, v3_mul_add(tangent_point, up, radius), radius - slack);
        clearance = nearest.distance;
        if (nearest.triangle < 0 || radius <= min_radius || step == 30)
            break;
        b.second_contact = nearest.point;
        radius = dn_clamp(radius_to_touch(&b, b.second_contact, 0), min_radius, radius);
    }
    /* A coarser zone across the gap keeps its own tolerance. */
    vec3 toward = v3_normalize(v3_sub(v3_mul_add(tangent_point, up, radius), b.second_contact));
    double extra =
        dn_outward_tolerance(input->field, v3_mul_add(b.second_contact, toward, tolerance)) - tolerance;
    if (extra > 0 && radius < MAX_CLEARANCE) {
        double smaller = dn_clamp(radius_to_touch(&b, b.second_contact, extra), min_radius, radius);
        clearance -= radius - smaller;
        radius = smaller;
    }
    b.sphere = (dn_free_sphere){v3_mul_add(tangent_point, up, radius), clearance, tolerance};
    return b;
}

static bool is_uncovered(const dn_decomposition_input *input, const dn_free_spheres *known, vec3 witness)
{
    if (!known)
        return true;
    dn_quad point = dn_quad_of(witness, 0);
    dn_lane_set hit;
    return input->kernels->height(known->outer.groups, dn_lane_groups(known->outer.count), point) <= 0 &&
           input->kernels->overlapping(known->packed.groups, dn_lane_groups(known->packed.count), point, &hit,
                                       1) == 0;
}

/* A sphere that has grown through a leak into the solid shrinks until its centre is outside again. */
static bool keep_in_free_space(const dn_space *space, tangent_sphere *b, double min_radius)
{
    dn_free_sphere *sphere = &b->sphere;
    while (sphere->clearance > DN_BUDGET_SPHERES * sphere->tolerance) {
        if (dn_space_is_open(space, sphere->centre, &(dn_nearest){.distance = sphere->clearance}))
            return true;
        double radius = v3_distance(sphere->centre, b->tangent_point),
               smaller = dn_max(0.8 * radius, min_radius);
        if (radius < 1.001 * min_radius)
            break;
        sphere->centre = v3_mul_add(b->tangent_point, b->up, smaller);
        sphere->clearance = dn_min(sphere->clearance, smaller);
        b->second_contact = b->tangent_point;
    }
    return false;
}

typedef struct candidate {
    dn_free_sphere sphere;
    vec3 witness;
} candidate;

/* Finds the sphere on the line from the surface through `point`, if there is forbidden space on that line. */
static bool find_sphere(const dn_decomposition_input *input, const dn_free_spheres *known, vec3 point,
                        tangent_sphere *found, vec3 *witness)
{
    dn_nearest nearest = dn_space_nearest(input->space, point);
    double tolerance = dn_outward_tolerance(input->field, point);
    if (nearest.distance < 0.2 * tolerance)
        return false;
    vec3 up = v3_scale(v3_sub(point, nearest.point), 1 / nearest.distance);
    *witness = v3_mul_add(nearest.point, up, WITNESS_FRACTION * tolerance);
    if (!is_uncovered(input, known, *witness) || dn_space_excess(input->space, point, &nearest) <
                                                     dn_min(nearest.distance, WITNESS_FRACTION * tolerance))
        return false;
    *found = shrink_sphere(input, nearest.point, up, nearest.distance, tolerance);
    return keep_in_free_space(input->space, found, nearest.distance);
}

/* In a concave crease, forbidden space ends in a tip that probes would seldom hit. */
static bool find_tip(const tangent_sphere *b, vec3 *tip)
{
    vec3 inward = v3_sub(v3_normalize(v3_sub(b->second_contact, b->sphere.centre)), b->up);
    double cosine = v3_length(inward) / 2,
           distance = (b->sphere.clearance - b->sphere.tolerance) / dn_max(cosine, 1e-9);
    *tip = v3_mul_add(b->sphere.centre, v3_normalize(inward), distance);
    return cosine < 0.98 && distance < dn_max(8 * b->sphere.tolerance, 0.1) &&
           distance > 0.02 * b->sphere.tolerance;
}

static int find_spheres(const dn_decomposition_input *input, const dn_free_spheres *known, vec3 point,
                        candidate *found)
{
    int count = 0;
    tangent_sphere b;
    while (count < 2 && find_sphere(input, known, point, &b, &found[count].witness)) {
        found[count++].sphere = b.sphere;
        if (!find_tip(&b, &point))
            break;
    }
    return input->regions ? count + find_spheres(input->regions, known, point, found + count) : count;
}

void dn_free_spheres_around(dn_context *context, const dn_decomposition_input *input, vec3 point,
                            dn_free_sphere_list *found)
{
    candidate candidates[MAX_CANDIDATES];
    int count = find_spheres(input, NULL, point, candidates);
    for (int i = 0; i < count; i++)
        DN_PUSH(context, *found, candidates[i].sphere);
}

typedef struct probe_work {
    const dn_decomposition_input *input;
    const dn_free_spheres *spheres;
    const dn_patch *patches;
    const int *order;
    int count; /* entries left in `order` */
    uint64_t seed;
    candidate found[TASKS_PER_BATCH][2 * MAX_CANDIDATES * PROBES_PER_TASK];
    int found_counts[TASKS_PER_BATCH];
} probe_work;

static void probe_patches(dn_context *context, int task, void *argument)
{
    (void)context;
    probe_work *work = argument;
    const dn_space *space = work->input->space;
    uint64_t random = dn_hash(work->seed + (uint64_t)task);
    int found = 0;
    for (int i = task * PROBES_PER_TASK; i < (task + 1) * PROBES_PER_TASK && i < work->count; i++) {
        const dn_patch *patch = &work->patches[work->order[i]];
        const dn_patch_vertex *corner = &patch->corners[dn_random_below(&random, patch->corner_count)];
        if (corner->triangle < 0)
            continue;
        dn_triangle t = dn_bvh_triangle(&space->bvh, corner->triangle);
        vec3 normal = v3_normalize(dn_triangle_normal(&t));
        vec3 from =
            v3_lerp(dn_patch_vertex_at(corner), dn_quad_xyz(patch->bound), dn_random_uniform(&random));
        double height = dn_max(patch->tolerance, 0.5 * patch->bound.w);
        from = v3_mul_add(from, dn_random_vector(&random), 0.6 * height);
        for (int side = 0; side < (dn_space_component(space, corner->triangle)->closed ? 1 : 2); side++)
            found += find_spheres(work->input, work->spheres,
                                  v3_mul_add(from, normal, side == 0 ? height : -height),
                                  work->found[task] + found);
    }
    work->found_counts[task] = found;
}

void dn_free_spheres_sample(dn_context *context, dn_free_spheres *spheres,
                            const dn_decomposition_input *input, const dn_patch *patches, int count)
{
    /* In a shuffled order the probes of one batch seldom find the same sphere. */
    int total = PROBES_PER_PATCH * count, *order = DN_NEW(context, int, total);
    uint64_t random = (uint64_t)spheres->all.count;
    for (int i = 0; i < total; i++) {
        int other = dn_random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = i % count;
    }
    probe_work *work = DN_NEW(context, probe_work, 1);
    work->input = input;
    work->spheres = spheres;
    work->patches = patches;
    for (int first = 0; first < total; first += TASKS_PER_BATCH * PROBES_PER_TASK) {
        work->order = order + first;
        work->count = total - first;
        work->seed = dn_random(&random);
        dn_parallel_for(context, TASKS_PER_BATCH, probe_patches, work);
        int fresh = spheres->packed.count / DN_LANES;
        for (int task = 0; task < TASKS_PER_BATCH; task++) {
            for (int i = 0; i < work->found_counts[task]; i++) {
                const candidate *f = &work->found[task][i];
                dn_lane_set hit;
                if (spheres->packed.count == 0 ||
                    input->kernels->overlapping(spheres->packed.groups + fresh,
                                                dn_lane_groups(spheres->packed.count) - fresh,
                                                dn_quad_of(f->witness, 0), &hit, 1) == 0)
                    dn_free_spheres_add(context, spheres, f->sphere);
            }
        }
    }
    dn_release(context, work);
    dn_release(context, order);
}

bool dn_free_spheres_admit(const dn_free_spheres *spheres, const dn_decomposition_input *input,
                           const dn_patch *patch, double fraction)
{
    dn_quad probe = patch->bound;
    probe.w += (float)((DN_BUDGET_SPHERES * spheres->tightness - fraction) * patch->tolerance);
    int groups = dn_lane_groups(spheres->packed.count);
    dn_lane_set near;
    for (int first = 0; first < groups && input->kernels->overlapping(spheres->packed.groups + first,
                                                                      groups - first, probe, &near, 1) > 0;
         first++) {
        first += near.group;
        for (; near.bits; near.bits &= near.bits - 1) {
            const dn_free_sphere *sphere = &spheres->all.items[first * DN_LANES + __builtin_ctz(near.bits)];
            dn_gjk_query query = {.cloud = dn_patch_cloud(patch),
                                  .centre = sphere->centre,
                                  .min_distance = dn_free_sphere_radius(sphere, fraction),
                                  .accuracy = 1};
            if (dn_gjk(input->kernels, &query, &(dn_simplex){0}).width < query.min_distance)
                return false;
        }
    }
    return true;
}
