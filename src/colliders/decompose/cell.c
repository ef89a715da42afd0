/* Greedy region growing of a convex cell, with incremental separating planes. */
#include "colliders/decompose/cell.h"

#include "core/base/assert.h"

#include <string.h>

enum {
    MAX_CORE_STEPS = 8,
    MAX_REJECTED_RUN = 4096 /* the patches after so many are far away, and seldom fit */
};

/* Keeps rounding from putting a patch above the plane that was made for it. */
#define ROUNDING 5e-7

/* A plane need only be accurate enough to reject or accept a patch. */
#define GAP_ACCURACY 0.3

/* Every patch is above this plane, so the first patch replaces it. */
#define UNSET_PLANE ((dn_quad){0, 0, 0, -1})

/* Returns the GJK query for a free sphere, or for keep-out ~index if the index is negative. */
static dn_gjk_query query_of(const dn_cover_problem *problem, int sphere)
{
    if (sphere < 0) {
        const dn_keep_out *keep_out = &problem->input->constraints.keep_outs.items[~sphere];
        return (dn_gjk_query){.other = dn_rounded_hull_core(&keep_out->solid),
                              .min_distance = keep_out->solid.radius + keep_out->margin + ROUNDING};
    }
    const dn_free_sphere *b = &problem->spheres.all.items[sphere];
    return (dn_gjk_query){
        .centre = b->centre,
        .min_distance = dn_free_sphere_radius(b, DN_BUDGET_SEARCH * problem->spheres.tightness) + ROUNDING};
}

/* Returns the separation of a cloud from the sphere's surface. It is negative if they intersect. */
static dn_gjk_result gap_to_sphere(dn_grower *grower, dn_cloud cloud, int sphere, double accuracy,
                                   dn_simplex *simplex)
{
    dn_gjk_query query = query_of(grower->problem, sphere);
    query.cloud = cloud;
    query.accuracy = accuracy;
    dn_gjk_result gap = dn_gjk(grower->problem->input->kernels, &query, simplex);
    gap.width -= query.min_distance;
    grower->work += 64 + cloud.groups + query.other.groups;
    return gap;
}

static dn_plane plane_in_gap(dn_gjk_result gap, double fraction)
{
    return (dn_plane){gap.plane.normal, gap.plane.offset + ROUNDING + fraction * gap.width};
}

static void add_blocker(dn_context *context, dn_grower *grower, int sphere, dn_quad plane)
{
    DN_PUSH(context, grower->blockers, (dn_blocker){.sphere = sphere});
    dn_quads_append(context, &grower->planes, plane, DN_NO_PLANE);
}

/* Most planes of a similar cell are never crossed, and need no refit. A sphere's radius may have changed. */
static void adopt_blockers(dn_context *context, dn_grower *grower, const dn_cell *similar)
{
    for (int i = 0; i < similar->spheres.count; i++) {
        int sphere = similar->spheres.items[i];
        if (sphere == DN_NO_BLOCKER)
            continue;
        dn_quad plane = dn_quad_at(similar->planes.groups, (unsigned)i);
        if (sphere >= 0) {
            dn_gjk_query query = query_of(grower->problem, sphere);
            plane.w = (float)(v3_dot(dn_quad_xyz(plane), query.centre) - query.min_distance + ROUNDING);
        }
        add_blocker(context, grower, sphere, plane);
    }
}

static void reset_blocker(dn_blocker *blocker)
{
    blocker->simplex.count = 0;
    blocker->core_count = 0;
}

static void cache_support_point(dn_blocker *blocker, vec3 point)
{
    unsigned place = (unsigned)blocker->core_count++ % (DN_CORE_GROUPS * DN_LANES);
    if (blocker->core_count <= DN_CORE_GROUPS * DN_LANES) {
        dn_point_append(blocker->core, place, point);
    } else {
        dn_points8 *group = &blocker->core[place / DN_LANES];
        place %= DN_LANES;
        group->x[place] = (float)point.x;
        group->y[place] = (float)point.y;
        group->z[place] = (float)point.z;
    }
}

/* Returns the separation of the cloud from the blocker. The groups from `before` on are the candidate
 * patch. GJK sees only that patch and the blocker's cached support points, which is enough to reject most
 * patches. The whole cloud is scanned only to confirm a plane. */
static dn_gjk_result gap_with_patch(dn_grower *grower, dn_blocker *blocker, int before, dn_simplex *simplex)
{
    const dn_kernels *kernels = grower->problem->input->kernels;
    dn_points8 *cloud = grower->cloud.items;
    int end = grower->cloud.count;
    for (int step = 0; before > 2 * DN_CORE_GROUPS && step < MAX_CORE_STEPS; step++) {
        int core_groups = (int)dn_min(dn_lane_groups(blocker->core_count), DN_CORE_GROUPS);
        memcpy(cloud + end, blocker->core, sizeof blocker->core);
        dn_gjk_result gap = gap_to_sphere(grower, (dn_cloud){cloud + before, end - before + core_groups},
                                          blocker->sphere, GAP_ACCURACY, simplex);
        if (gap.width < 0)
            return gap;
        int farthest = 0;
        double past =
            kernels->max_height_above(cloud, grower->starts.items, grower->bounds.groups,
                                      grower->accepted.count, dn_quad_of_plane(gap.plane), &farthest);
        grower->work += before / 4;
        if (past <= 0.7 * gap.width)
            return (dn_gjk_result){gap.width - past, {gap.plane.normal, gap.plane.offset + past}};
        cache_support_point(blocker, dn_point_at(cloud, (unsigned)farthest));
    }
    return gap_to_sphere(grower, (dn_cloud){cloud, end}, blocker->sphere, GAP_ACCURACY, simplex);
}

/* Returns whether the sphere hides the patch's centre from a point of the cloud's hull. That rejects most
 * patches without GJK. */
static bool is_hidden(const dn_grower *grower, const dn_blocker *blocker, const dn_patch *patch)
{
    if (blocker->sphere < 0 || grower->accepted.count == 0)
        return false;
    dn_gjk_query query = query_of(grower->problem, blocker->sphere);
    vec3 eye = blocker->simplex.count > 0
                   ? blocker->simplex.closest
                   : v3_sub(dn_quad_xyz(dn_quad_at(grower->bounds.groups, 0)), query.centre);
    vec3 near = dn_segment_closest(eye, v3_sub(dn_quad_xyz(patch->bound), query.centre), 1, 2).point;
    return v3_dot(near, near) < query.min_distance * query.min_distance;
}

static bool refit_plane(dn_grower *grower, int index, const dn_patch *patch)
{
    dn_blocker *blocker = &grower->blockers.items[index];
    dn_simplex simplex = blocker->simplex;
    dn_gjk_result gap = {.width = -1};
    if (!is_hidden(grower, blocker, patch))
        gap = gap_with_patch(grower, blocker, grower->cloud.count - patch->outline_groups, &simplex);
    if (gap.width < 0) {
        blocker->has_blocked = true;
        return false;
    }
    blocker->simplex = simplex;
    blocker->refit_attempt = grower->attempt;
    dn_quad_set(grower->planes.groups, (unsigned)index, dn_quad_of_plane(plane_in_gap(gap, 1)));
    return true;
}

/* The plane that the patch's centre is highest above is the likeliest to reject it. */
static int plane_to_refit(const dn_grower *grower, const dn_patch *patch)
{
    DN_ASSERT(grower->planes.count == grower->blockers.count);
    const dn_kernels *kernels = grower->problem->input->kernels;
    int groups = dn_lane_groups(grower->planes.count);
    int crossed = kernels->crossed_plane(grower->planes.groups, groups, patch->outline, patch->outline_groups,
                                         patch->bound);
    if (crossed < 0)
        return crossed;
    int highest = kernels->highest_plane(grower->planes.groups, groups, patch->bound);
    return highest >= 0 ? highest : crossed;
}

static bool try_add_patch(dn_context *context, dn_grower *grower, int place)
{
    const dn_patch *patch = &grower->problem->patches.items[grower->order->items[place].patch];
    int before = grower->cloud.count;
    DN_RESERVE(context, grower->cloud, before + patch->outline_groups + DN_CORE_GROUPS);
    for (int i = 0; i < patch->outline_groups; i++)
        grower->cloud.items[grower->cloud.count++] = patch->outline[i];
    grower->attempt++;
    grower->work += 16;
    for (int refits = 0; refits <= grower->blockers.count; refits++) {
        int crossed = plane_to_refit(grower, patch);
        if (crossed < 0) {
            DN_PUSH(context, grower->accepted, place);
            grower->weight += grower->order->items[place].weight;
            DN_PUSH(context, grower->starts, grower->cloud.count);
            dn_quads_append(context, &grower->bounds, patch->bound, DN_NO_SPHERE);
            return true;
        }
        if (refit_plane(grower, crossed, patch))
            continue;
        /* The planes refitted for the rejected patch still separate, but their simplices have its points. */
        for (int i = 0; refits > 0 && i < grower->blockers.count; i++)
            if (grower->blockers.items[i].refit_attempt == grower->attempt)
                grower->blockers.items[i].simplex.count = 0;
        break;
    }
    grower->cloud.count = before;
    return false;
}

static void add_plane(dn_context *context, dn_grower *grower, dn_cell *cell, int sphere, dn_plane plane)
{
    DN_PUSH(context, cell->spheres, sphere);
    dn_planes_append(context, &cell->planes, plane);
    grower->work += grower->sets.count;
    grower->sets.count =
        grower->problem->input->kernels->cull(grower->problem->spheres.packed.groups, grower->sets.items,
                                              grower->sets.count, dn_quad_of_plane(plane), 1);
}

/* Returns a padded AABB of the accepted patches, and sets the cell's centre. */
static dn_aabb padded_box(const dn_grower *grower, dn_cell *cell)
{
    dn_aabb box = dn_aabb_empty();
    vec3 sum = v3(0, 0, 0), ones = v3(1, 1, 1);
    for (int i = 0; i < grower->accepted.count; i++) {
        dn_quad bound = dn_quad_at(grower->bounds.groups, (unsigned)i);
        vec3 centre = dn_quad_xyz(bound);
        box = (dn_aabb){v3_min(box.low, v3_mul_add(centre, ones, -bound.w)),
                        v3_max(box.high, v3_mul_add(centre, ones, bound.w))};
        sum = v3_add(sum, centre);
    }
    cell->centre = v3_scale(sum, 1.0 / grower->accepted.count);
    double margin = 0.2 * dn_aabb_longest_side(box) + 0.02;
    return (dn_aabb){v3_mul_add(box.low, ones, -margin), v3_mul_add(box.high, ones, margin)};
}

/* Activates the spheres that may reach into the cell's box. */
static void find_in_box(dn_context *context, dn_grower *grower, const dn_quads *spheres)
{
    int groups = dn_lane_groups(spheres->count);
    dn_quad bound = dn_quad_of(dn_aabb_centre(grower->box), 0.501 * v3_length(dn_aabb_sides(grower->box)));
    DN_RESERVE(context, grower->sets, groups);
    grower->sets.count = grower->problem->input->kernels->overlapping(spheres->groups, groups, bound,
                                                                      grower->sets.items, groups);
    grower->work += groups;
}

/* With these planes, distant spheres need no plane each. */
static void add_box(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    for (int axis = 0; axis < 3; axis++) {
        vec3 normal = m3_identity().axis[axis];
        add_plane(context, grower, cell, DN_NO_BLOCKER, (dn_plane){normal, grower->box.high.at[axis]});
        add_plane(context, grower, cell, DN_NO_BLOCKER,
                  (dn_plane){v3_scale(normal, -1), -grower->box.low.at[axis]});
    }
}

static bool add_separating_plane(dn_context *context, dn_grower *grower, dn_cell *cell, int sphere)
{
    for (int i = 0; i < grower->blockers.count; i++) {
        if (grower->blockers.items[i].sphere == sphere) {
            add_plane(context, grower, cell, sphere,
                      dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)i)));
            return true;
        }
    }
    dn_gjk_result gap = gap_to_sphere(grower, (dn_cloud){grower->cloud.items, grower->cloud.count}, sphere,
                                      GAP_ACCURACY, &(dn_simplex){0});
    if (gap.width >= 0)
        add_plane(context, grower, cell, sphere, plane_in_gap(gap, 0.8));
    return gap.width >= 0;
}

/* Adds separating planes until no sphere is left, nearest first as in IRIS (Deits and Tedrake 2015).
 * Returns a sphere that the cloud intersects, or DN_NO_BLOCKER. */
static int separate_all_spheres(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    const dn_cover_problem *problem = grower->problem;
    cell->planes.count = cell->spheres.count = 0;
    grower->box = padded_box(grower, cell);
    find_in_box(context, grower, &problem->spheres.packed);
    for (int i = 0; i < grower->blockers.count; i++)
        if (grower->blockers.items[i].has_blocked)
            add_plane(context, grower, cell, grower->blockers.items[i].sphere,
                      dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)i)));
    add_box(context, grower, cell);
    for (int i = 0; i < problem->input->constraints.keep_outs.count; i++) {
        const dn_keep_out *keep_out = &problem->input->constraints.keep_outs.items[i];
        grower->work += 4L * cell->planes.count;
        if (!dn_keep_out_is_separated(keep_out, problem->input->kernels, &cell->planes,
                                      0.9 * keep_out->margin) &&
            !add_separating_plane(context, grower, cell, ~i))
            return ~i;
    }
    while (grower->sets.count > 0) {
        int sphere =
            problem->input->kernels->nearest_sphere(problem->spheres.packed.groups, grower->sets.items,
                                                    grower->sets.count, dn_quad_of(cell->centre, 0));
        dn_lane_sets_remove(&grower->sets, sphere);
        if (!add_separating_plane(context, grower, cell, sphere))
            return sphere;
    }
    return DN_NO_BLOCKER;
}

static void keep_first_patches(dn_grower *grower, int count)
{
    grower->accepted.count = grower->bounds.count = count;
    grower->starts.count = count + 1;
    grower->cloud.count = grower->starts.items[count];
    grower->weight = 0;
    for (int i = 0; i < count; i++)
        grower->weight += grower->order->items[grower->accepted.items[i]].weight;
}

/* Drops the latest patches, by binary search, until the rest clear the sphere, which becomes a blocker.
 * Returns the position in the order at which to resume. */
static int backtrack(dn_context *context, dn_grower *grower, int sphere)
{
    int fits = 0, fails = grower->accepted.count;
    dn_simplex simplex = {0};
    dn_quad plane = UNSET_PLANE;
    while (fails - fits > 1) {
        int middle = (fits + fails) / 2;
        dn_simplex trial = simplex;
        dn_gjk_result gap = gap_to_sphere(
            grower, (dn_cloud){grower->cloud.items, grower->starts.items[middle]}, sphere, 1, &trial);
        if (gap.width < 0)
            fails = middle;
        else {
            fits = middle;
            simplex = trial;
            plane = dn_quad_of_plane(plane_in_gap(gap, 1));
        }
    }
    for (int i = 0; i < grower->blockers.count; i++)
        reset_blocker(&grower->blockers.items[i]);
    add_blocker(context, grower, sphere, plane);
    grower->blockers.items[grower->blockers.count - 1].simplex = simplex;
    keep_first_patches(grower, fits);
    return grower->accepted.items[fits];
}

static void list_members(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    const dn_cover_problem *problem = grower->problem;
    dn_lane_sets *sets = &grower->sets;
    find_in_box(context, grower, &problem->bounds);
    for (int i = 0; i < cell->planes.count; i++) {
        grower->work += sets->count;
        sets->count = problem->input->kernels->cull(problem->bounds.groups, sets->items, sets->count,
                                                    dn_quad_at(cell->planes.groups, (unsigned)i), 0);
    }
    cell->members.count = 0;
    for (int index = dn_lane_sets_pop(sets); index >= 0; index = dn_lane_sets_pop(sets))
        if (dn_cell_contains(problem, cell, index))
            DN_PUSH(context, cell->members, index);
    grower->work += 8L * cell->members.count;
}

bool dn_cell_grow(dn_context *context, dn_grower *grower, const dn_cover_problem *problem,
                  const dn_growth_order *order, const dn_cell *warm_start, dn_cell *cell)
{
    grower->problem = problem;
    grower->order = order;
    grower->blockers.count = grower->planes.count = 0;
    DN_RESERVE(context, grower->starts, 1);
    keep_first_patches(grower, 0);
    DN_RESERVE(context, grower->rejected, order->count);
    memset(grower->rejected.items, 0, (size_t)order->count * sizeof(bool));
    if (warm_start)
        adopt_blockers(context, grower, warm_start);

    /* Spheres that are not blockers yet are checked only at growing intervals, and at the end. */
    int next_check = warm_start ? order->count : 16;
    for (int place = 0;;) {
        for (; place < order->count && grower->accepted.count < next_check; place++) {
            bool *rejected = &grower->rejected.items[place];
            *rejected = *rejected || !try_add_patch(context, grower, place);
            if (*rejected && (place == 0 || grower->weight < order->items[place].needed))
                return false;
            if (place > grower->accepted.items[grower->accepted.count - 1] + MAX_REJECTED_RUN)
                place = order->count - 1;
        }
        int sphere = separate_all_spheres(context, grower, cell);
        if (sphere != DN_NO_BLOCKER)
            place = backtrack(context, grower, sphere);
        else if (place == order->count)
            break;
        next_check = 3 * grower->accepted.count + 16;
    }
    list_members(context, grower, cell);

    return true;
}

void dn_grower_release(dn_context *context, dn_grower *grower)
{
    dn_release(context, grower->cloud.items);
    dn_release(context, grower->accepted.items);
    dn_release(context, grower->starts.items);
    dn_release(context, grower->bounds.groups);
    dn_release(context, grower->blockers.items);
    dn_release(context, grower->planes.groups);
    dn_release(context, grower->sets.items);
    dn_release(context, grower->rejected.items);
}

void dn_cell_copy(dn_context *context, dn_cell *target, const dn_cell *source)
{
    dn_quads_copy(context, &target->planes, &source->planes);
    dn_indices_copy(context, &target->members, &source->members);
    dn_indices_copy(context, &target->spheres, &source->spheres);
    target->centre = source->centre;
}

void dn_cell_release(dn_context *context, dn_cell *cell)
{
    dn_release(context, cell->planes.groups);
    dn_release(context, cell->members.items);
    dn_release(context, cell->spheres.items);
    *cell = (dn_cell){0};
}
