#include "colliders/decompose/cell.h"

#include <limits.h>
#include <string.h>

enum {
    MAX_CORE_STEPS = 8,
    NO_BALL = INT_MAX
};

/* Keeps rounding from putting a patch above the plane that was made for it. */
#define ROUNDING 5e-7

/* A plane need only be good enough to refuse or to take a patch, not the best one. */
#define GAP_ACCURACY 0.3

/* Every patch is above it, so the first one makes the true plane. */
#define UNSET_PLANE ((dn_quad){0, 0, 0, -1})

/* A ball, or for a negative index the keep-out whose complement it is. */
static dn_gap_query query_of(const dn_problem *problem, int ball)
{
    if (ball < 0) {
        const dn_keep_out *keep_out = &problem->job->constraints.keep_outs.items[~ball];
        return (dn_gap_query){.other = dn_solid_core(&keep_out->solid),
                              .needed = keep_out->solid.radius + keep_out->margin + ROUNDING};
    }
    const dn_free_sphere *b = &problem->balls.all.items[ball];
    return (dn_gap_query){.centre = b->centre,
                          .needed = dn_ball_radius(b, DN_SHARE_SEARCH * problem->balls.tightness) + ROUNDING};
}

/* The gap between some points and the ball itself. Negative if they meet. */
static dn_gap gap_to_ball(dn_grower *grower, dn_cloud cloud, int ball, double accuracy, dn_simplex *simplex)
{
    dn_gap_query query = query_of(grower->problem, ball);
    query.cloud = cloud;
    query.accuracy = accuracy;
    dn_gap gap = dn_gjk(grower->problem->job->kernels, &query, simplex);
    gap.width -= query.needed;
    grower->work += 64 + cloud.groups + query.other.groups;
    return gap;
}

static dn_plane plane_in_gap(dn_gap gap, double share)
{
    return (dn_plane){gap.plane.normal, gap.plane.offset + ROUNDING + share * gap.width};
}

static void add_blocker(dn_context *context, dn_grower *grower, int ball)
{
    DN_PUSH(context, grower->blockers, (dn_blocker){.ball = ball});
    dn_quads_append(context, &grower->planes, UNSET_PLANE, DN_NO_PLANE);
}

static void forget_cloud(dn_blocker *blocker)
{
    blocker->simplex.count = 0;
    blocker->core_count = 0;
}

static void remember_point(dn_blocker *blocker, vec3 point)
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

/* The gap to the ball of the cloud, whose last groups from `before` on are the patch on trial. GJK sees
 * only that patch and the blocker's core, which is enough to refuse most patches. The whole cloud is
 * scanned just to confirm a plane. */
static dn_gap gap_with_patch(dn_grower *grower, dn_blocker *blocker, int before, dn_simplex *simplex)
{
    const dn_kernels *kernels = grower->problem->job->kernels;
    dn_points8 *cloud = grower->cloud.items;
    int end = grower->cloud.count;
    for (int step = 0; before > 2 * DN_CORE_GROUPS && step < MAX_CORE_STEPS; step++) {
        int core_groups = (int)dn_min(dn_lane_groups(blocker->core_count), DN_CORE_GROUPS);
        memcpy(cloud + end, blocker->core, sizeof blocker->core);
        dn_gap gap = gap_to_ball(grower, (dn_cloud){cloud + before, end - before + core_groups},
                                 blocker->ball, GAP_ACCURACY, simplex);
        if (gap.width < 0)
            return gap;
        int farthest = 0;
        double past = kernels->farthest_past(cloud, grower->starts.items, grower->bounds.groups,
                                             grower->taken.count, dn_quad_of_plane(gap.plane), &farthest);
        grower->work += before / 4;
        if (past <= 0.7 * gap.width)
            return (dn_gap){gap.width - past, {gap.plane.normal, gap.plane.offset + past}};
        remember_point(blocker, dn_point_at(cloud, (unsigned)farthest));
    }
    return gap_to_ball(grower, (dn_cloud){cloud, end}, blocker->ball, GAP_ACCURACY, simplex);
}

static bool turn_plane(dn_grower *grower, int index, const dn_patch *patch)
{
    const dn_problem *problem = grower->problem;
    dn_blocker *blocker = &grower->blockers.items[index];
    vec3 normal = dn_quad_xyz(dn_quad_at(grower->planes.groups, (unsigned)index));
    dn_simplex simplex = blocker->simplex;
    if (blocker->ball >= 0)
        dn_simplex_add(&simplex,
                       v3_sub(dn_cloud_support(problem->job->kernels, dn_patch_cloud(patch), normal),
                              problem->balls.all.items[blocker->ball].centre));
    dn_gap gap = gap_with_patch(grower, blocker, grower->cloud.count - patch->outline_groups, &simplex);
    if (gap.width < 0) {
        blocker->has_blocked = true;
        return false;
    }
    blocker->simplex = simplex;
    blocker->turned_for = grower->attempt;
    dn_quad_set(grower->planes.groups, (unsigned)index, dn_quad_of_plane(plane_in_gap(gap, 1)));
    return true;
}

/* The plane that the patch's centre is highest above is the likeliest to refuse it. */
static int plane_to_turn(const dn_grower *grower, const dn_patch *patch)
{
    const dn_kernels *kernels = grower->problem->job->kernels;
    int groups = dn_lane_groups(grower->planes.count);
    int crossed = kernels->crossed_plane(grower->planes.groups, groups, patch->outline, patch->outline_groups,
                                         patch->bound);
    if (crossed < 0)
        return crossed;
    int highest = kernels->highest_plane(grower->planes.groups, groups, patch->bound);
    return highest >= 0 ? highest : crossed;
}

static bool take(dn_context *context, dn_grower *grower, int place)
{
    const dn_patch *patch = &grower->problem->patches.items[grower->order->items[place]];
    int before = grower->cloud.count;
    DN_RESERVE(context, grower->cloud, before + patch->outline_groups + DN_CORE_GROUPS);
    for (int i = 0; i < patch->outline_groups; i++)
        grower->cloud.items[grower->cloud.count++] = patch->outline[i];
    grower->attempt++;
    grower->work += 16;
    for (int turns = 0; turns <= grower->blockers.count; turns++) {
        int crossed = plane_to_turn(grower, patch);
        if (crossed < 0) {
            DN_PUSH(context, grower->taken, place);
            DN_PUSH(context, grower->starts, grower->cloud.count);
            dn_quads_append(context, &grower->bounds, patch->bound, DN_NO_SPHERE);
            return true;
        }
        if (turn_plane(grower, crossed, patch))
            continue;
        /* The planes that turned for it still hold, but their simplices have its points. */
        for (int i = 0; turns > 0 && i < grower->blockers.count; i++)
            if (grower->blockers.items[i].turned_for == grower->attempt)
                grower->blockers.items[i].simplex.count = 0;
        break;
    }
    grower->cloud.count = before;
    return false;
}

static void add_plane(dn_context *context, dn_grower *grower, dn_cell *cell, dn_plane plane)
{
    dn_planes_append(context, &cell->planes, plane);
    grower->work += grower->sets.count;
    grower->sets.count =
        grower->problem->job->kernels->cull(grower->problem->balls.spheres.groups, grower->sets.items,
                                            grower->sets.count, dn_quad_of_plane(plane), 1);
}

/* A roomy box, which spares far balls a plane each. */
static void add_box(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    dn_box box = dn_box_empty();
    cell->centre = v3(0, 0, 0);
    for (int i = 0; i < grower->taken.count; i++) {
        dn_quad bound = dn_quad_at(grower->bounds.groups, (unsigned)i);
        vec3 centre = dn_quad_xyz(bound), ones = v3(1, 1, 1);
        box = (dn_box){v3_min(box.low, v3_mul_add(centre, ones, -bound.w)),
                       v3_max(box.high, v3_mul_add(centre, ones, bound.w))};
        cell->centre = v3_mul_add(cell->centre, centre, 1.0 / grower->taken.count);
    }
    double margin = 0.2 * dn_box_longest_side(box) + 0.02;
    for (int axis = 0; axis < 3; axis++) {
        vec3 normal = m3_identity().axis[axis];
        add_plane(context, grower, cell, (dn_plane){normal, box.high.at[axis] + margin});
        add_plane(context, grower, cell, (dn_plane){v3_scale(normal, -1), margin - box.low.at[axis]});
    }
}

static bool shut_out(dn_context *context, dn_grower *grower, dn_cell *cell, int ball)
{
    for (int i = 0; i < grower->blockers.count; i++) {
        if (grower->blockers.items[i].ball == ball) {
            add_plane(context, grower, cell, dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)i)));
            return true;
        }
    }
    dn_gap gap = gap_to_ball(grower, (dn_cloud){grower->cloud.items, grower->cloud.count}, ball, GAP_ACCURACY,
                             &(dn_simplex){0});
    if (gap.width >= 0)
        add_plane(context, grower, cell, plane_in_gap(gap, 0.8));
    return gap.width >= 0;
}

/* Gives the cell planes until no ball is left, nearest first as in IRIS (Deits and Tedrake 2015).
 * Returns a ball that the cloud has run into, or NO_BALL. */
static int seal(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    const dn_problem *problem = grower->problem;
    cell->planes.count = 0;
    dn_lane_sets_fill(context, &grower->sets, problem->balls.all.count);
    for (int i = 0; i < grower->blockers.count; i++)
        if (grower->blockers.items[i].has_blocked)
            add_plane(context, grower, cell, dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)i)));
    add_box(context, grower, cell);
    for (int i = 0; i < problem->job->constraints.keep_outs.count; i++) {
        const dn_keep_out *keep_out = &problem->job->constraints.keep_outs.items[i];
        grower->work += 4L * cell->planes.count;
        if (!dn_keep_out_is_shut_out(keep_out, problem->job->kernels, &cell->planes,
                                     0.9 * keep_out->margin) &&
            !shut_out(context, grower, cell, ~i))
            return ~i;
    }
    while (grower->sets.count > 0) {
        int ball = problem->job->kernels->nearest_sphere(problem->balls.spheres.groups, grower->sets.items,
                                                         grower->sets.count, dn_quad_of(cell->centre, 0));
        dn_lane_sets_remove(&grower->sets, ball);
        if (!shut_out(context, grower, cell, ball))
            return ball;
    }
    return NO_BALL;
}

static void keep_first_patches(dn_grower *grower, int count)
{
    grower->taken.count = grower->bounds.count = count;
    grower->starts.count = count + 1;
    grower->cloud.count = grower->starts.items[count];
}

/* Gives back patches until the rest keep out of the ball, which becomes a blocker. Returns the place in
 * the order to go on from. */
static int retreat(dn_context *context, dn_grower *grower, int ball)
{
    int fits = 0, fails = grower->taken.count;
    dn_simplex simplex = {0};
    dn_quad plane = UNSET_PLANE;
    while (fails - fits > 1) {
        int middle = (fits + fails) / 2;
        dn_simplex trial = simplex;
        dn_gap gap = gap_to_ball(grower, (dn_cloud){grower->cloud.items, grower->starts.items[middle]}, ball,
                                 1, &trial);
        if (gap.width < 0)
            fails = middle;
        else {
            fits = middle;
            simplex = trial;
            plane = dn_quad_of_plane(plane_in_gap(gap, 1));
        }
    }
    for (int i = 0; i < grower->blockers.count; i++)
        forget_cloud(&grower->blockers.items[i]);
    add_blocker(context, grower, ball);
    grower->blockers.items[grower->blockers.count - 1].simplex = simplex;
    dn_quad_set(grower->planes.groups, (unsigned)grower->blockers.count - 1, plane);
    keep_first_patches(grower, fits);
    return grower->taken.items[fits];
}

static void list_members(dn_context *context, dn_grower *grower, dn_cell *cell)
{
    const dn_problem *problem = grower->problem;
    dn_lane_sets *sets = &grower->sets;
    dn_lane_sets_fill(context, sets, problem->patches.count);
    for (int i = 0; i < cell->planes.count; i++) {
        grower->work += sets->count;
        sets->count = problem->job->kernels->cull(problem->bounds.groups, sets->items, sets->count,
                                                  dn_quad_at(cell->planes.groups, (unsigned)i), 0);
    }
    cell->members.count = 0;
    for (int index = dn_lane_sets_pop(sets); index >= 0; index = dn_lane_sets_pop(sets))
        if (dn_cell_holds(problem, cell, index))
            DN_PUSH(context, cell->members, index);
    grower->work += 8L * cell->members.count;
}

bool dn_grow(dn_context *context, dn_grower *grower, const dn_problem *problem, const dn_indices *order,
             const dn_indices *hints, dn_cell *cell)
{
    grower->problem = problem;
    grower->order = order;
    grower->blockers.count = grower->planes.count = 0;
    DN_RESERVE(context, grower->starts, 1);
    keep_first_patches(grower, 0);
    for (int i = 0; hints && i < hints->count; i++)
        add_blocker(context, grower, hints->items[i]);

    /* Balls that are not blockers yet are looked at only now and then, and at the end. */
    int next_look = hints ? order->count : 16;
    for (int place = 0;;) {
        for (; place < order->count && grower->taken.count < next_look; place++)
            if (!take(context, grower, place) && place == 0)
                return false;
        int ball = seal(context, grower, cell);
        if (ball != NO_BALL)
            place = retreat(context, grower, ball);
        else if (place == order->count)
            break;
        next_look = 3 * grower->taken.count + 16;
    }
    cell->blockers.count = 0;
    for (int i = 0; i < grower->blockers.count; i++)
        if (grower->blockers.items[i].has_blocked)
            DN_PUSH(context, cell->blockers, grower->blockers.items[i].ball);
    list_members(context, grower, cell);
    return true;
}

void dn_grower_release(dn_context *context, dn_grower *grower)
{
    dn_release(context, grower->cloud.items);
    dn_release(context, grower->taken.items);
    dn_release(context, grower->starts.items);
    dn_release(context, grower->bounds.groups);
    dn_release(context, grower->blockers.items);
    dn_release(context, grower->planes.groups);
    dn_release(context, grower->sets.items);
}

void dn_cell_copy(dn_context *context, dn_cell *target, const dn_cell *source)
{
    dn_quads_copy(context, &target->planes, &source->planes);
    dn_indices_copy(context, &target->members, &source->members);
    dn_indices_copy(context, &target->blockers, &source->blockers);
    target->centre = source->centre;
}

void dn_cell_release(dn_context *context, dn_cell *cell)
{
    dn_release(context, cell->planes.groups);
    dn_release(context, cell->members.items);
    dn_release(context, cell->blockers.items);
    *cell = (dn_cell){0};
}
