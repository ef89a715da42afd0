#include "collider/grow.h"

#include <string.h>

/* Keeps rounding from putting a patch above the plane that was made for it. */
#define ROUNDING 5e-7

/* Every patch is above it, so the first one makes the true plane. */
#define UNSET_PLANE ((dn_quad){0, 0, 0, -1})

static double search_radius(const dn_problem *problem, int ball)
{
    return dn_ball_radius(&problem->balls.all.items[ball], DN_SHARE_SEARCH * problem->balls.tightness);
}

/* The gap between the first groups of the cloud and the ball itself. Negative if they meet. */
static dn_gap gap_to_ball(dn_grower *grower, int groups, int ball, double accuracy, dn_simplex *simplex)
{
    const dn_problem *problem = grower->problem;
    dn_gap_query query = {.cloud = {grower->cloud.items, groups},
                          .centre = problem->balls.all.items[ball].centre,
                          .needed = search_radius(problem, ball) + ROUNDING,
                          .accuracy = accuracy};
    dn_gap gap = dn_gjk(problem->job->kernels, &query, simplex);
    gap.width -= query.needed;
    grower->work += 64 + groups;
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

static bool turn_plane(dn_grower *grower, int index, const dn_patch *patch)
{
    const dn_problem *problem = grower->problem;
    dn_blocker *blocker = &grower->blockers.items[index];
    vec3 normal = dn_quad_xyz(dn_quad_at(grower->planes.groups, (unsigned)index));
    dn_simplex simplex = blocker->simplex;
    dn_simplex_add(&simplex, v3_sub(dn_cloud_support(problem->job->kernels, dn_patch_cloud(patch), normal),
                                    problem->balls.all.items[blocker->ball].centre));
    dn_gap gap = gap_to_ball(grower, grower->cloud.count, blocker->ball, TUNE(ACC, 0.3), &simplex);
    if (gap.width < 0) {
        blocker->has_blocked = true;
        return false;
    }
    blocker->simplex = simplex;
    blocker->turned_for = grower->attempt;
    dn_quad_set(grower->planes.groups, (unsigned)index, dn_quad_of_plane(plane_in_gap(gap, 1)));
    return true;
}

static bool take(dn_context *context, dn_grower *grower, int place)
{
    const dn_patch *patch = &grower->problem->patches.items[grower->order->items[place]];
    int before = grower->cloud.count;
    DN_RESERVE(context, grower->cloud, before + patch->outline_groups);
    for (int i = 0; i < patch->outline_groups; i++)
        grower->cloud.items[grower->cloud.count++] = patch->outline[i];
    grower->attempt++;
    grower->work += 16;
    for (int turns = 0; turns <= grower->blockers.count; turns++) {
        int crossed = grower->problem->job->kernels->crossed_plane(
            grower->planes.groups, dn_lane_groups(grower->planes.count), patch->outline, patch->outline_groups,
            patch->bound);
        if (crossed < 0) {
            DN_PUSH(context, grower->taken, (dn_taken){place, grower->cloud.count});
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

static void add_plane(dn_context *context, dn_grower *grower, dn_region *region, dn_plane plane)
{
    dn_planes_append(context, &region->planes, plane);
    grower->work += grower->sets.count;
    grower->sets.count = grower->problem->job->kernels->cull(grower->problem->balls.spheres.groups, grower->sets.items,
                                                             grower->sets.count, dn_quad_of_plane(plane), 1);
}

/* A roomy box, which spares far balls a plane each. */
static void add_box(dn_context *context, dn_grower *grower, dn_region *region)
{
    dn_box box = dn_box_empty();
    region->centre = v3(0, 0, 0);
    for (int i = 0; i < grower->taken.count; i++) {
        dn_quad bound = grower->problem->patches.items[grower->order->items[grower->taken.items[i].place]].bound;
        vec3 centre = dn_quad_xyz(bound), ones = v3(1, 1, 1);
        box = (dn_box){v3_min(box.low, v3_step(centre, ones, -bound.w)), v3_max(box.high, v3_step(centre, ones, bound.w))};
        region->centre = v3_step(region->centre, centre, 1.0 / grower->taken.count);
    }
    double margin = TUNE(MARGIN, 0.2) * dn_box_longest_side(box) + 0.02;
    for (int axis = 0; axis < 3; axis++) {
        vec3 normal = m3_identity().axis[axis];
        add_plane(context, grower, region, (dn_plane){normal, box.high.at[axis] + margin});
        add_plane(context, grower, region, (dn_plane){v3_scale(normal, -1), margin - box.low.at[axis]});
    }
}

/* Gives the region planes until no ball is left, nearest first as in IRIS (Deits and Tedrake 2015).
 * Returns a ball that the cloud has run into, or -1. */
static int seal(dn_context *context, dn_grower *grower, dn_region *region)
{
    const dn_problem *problem = grower->problem;
    region->planes.count = 0;
    dn_lane_sets_fill(context, &grower->sets, problem->balls.all.count);
    for (int i = 0; i < grower->blockers.count; i++)
        if (grower->blockers.items[i].has_blocked)
            add_plane(context, grower, region, dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)i)));
    add_box(context, grower, region);
    while (grower->sets.count > 0) {
        int ball = problem->job->kernels->nearest_sphere(problem->balls.spheres.groups, grower->sets.items,
                                                         grower->sets.count, dn_quad_of(region->centre, 0));
        int known = 0;
        while (known < grower->blockers.count && grower->blockers.items[known].ball != ball)
            known++;
        dn_lane_sets_remove(&grower->sets, ball);
        if (known < grower->blockers.count) {
            add_plane(context, grower, region, dn_quad_plane(dn_quad_at(grower->planes.groups, (unsigned)known)));
            continue;
        }
        dn_gap gap = gap_to_ball(grower, grower->cloud.count, ball, TUNE(ACC2, 0.3), &(dn_simplex){0});
        if (gap.width < 0)
            return ball;
        add_plane(context, grower, region, plane_in_gap(gap, TUNE(GAP, 0.8)));
    }
    return -1;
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
        dn_gap gap = gap_to_ball(grower, grower->taken.items[middle - 1].cloud_end, ball, 1, &trial);
        if (gap.width < 0)
            fails = middle;
        else
            fits = middle, simplex = trial, plane = dn_quad_of_plane(plane_in_gap(gap, 1));
    }
    for (int i = 0; i < grower->blockers.count; i++)
        grower->blockers.items[i].simplex.count = 0;
    add_blocker(context, grower, ball);
    grower->blockers.items[grower->blockers.count - 1].simplex = simplex;
    dn_quad_set(grower->planes.groups, (unsigned)grower->blockers.count - 1, plane);
    grower->taken.count = fits;
    grower->cloud.count = fits > 0 ? grower->taken.items[fits - 1].cloud_end : 0;
    return grower->taken.items[fits].place;
}

static void list_members(dn_context *context, dn_grower *grower, dn_region *region)
{
    const dn_problem *problem = grower->problem;
    dn_lane_sets *sets = &grower->sets;
    dn_lane_sets_fill(context, sets, problem->patches.count);
    for (int i = 0; i < region->planes.count; i++) {
        grower->work += sets->count;
        sets->count = problem->job->kernels->cull(problem->bounds.groups, sets->items, sets->count,
                                                  dn_quad_at(region->planes.groups, (unsigned)i), 0);
    }
    region->members.count = 0;
    for (int index = dn_lane_sets_pop(sets); index >= 0; index = dn_lane_sets_pop(sets))
        if (dn_region_holds(problem, region, index))
            DN_PUSH(context, region->members, index);
    grower->work += 8L * region->members.count;
}

bool dn_grow(dn_context *context, dn_grower *grower, const dn_problem *problem, const dn_indices *order,
             const dn_indices *hints, dn_region *region)
{
    grower->problem = problem;
    grower->order = order;
    grower->cloud.count = grower->taken.count = grower->blockers.count = grower->planes.count = 0;
    for (int i = 0; hints && i < hints->count; i++)
        add_blocker(context, grower, hints->items[i]);

    /* Balls that are not blockers yet are looked at only now and then, and at the end. */
    int next_look = hints ? order->count : 16;
    for (int place = 0;;) {
        for (; place < order->count && grower->taken.count < next_look; place++)
            if (!take(context, grower, place) && place == 0)
                return false;
        int ball = seal(context, grower, region);
        if (ball >= 0)
            place = retreat(context, grower, ball);
        else if (place == order->count)
            break;
        next_look = (int)TUNE(LOOK, 3) * grower->taken.count + 16;
    }
    region->blockers.count = 0;
    for (int i = 0; i < grower->blockers.count; i++)
        if (grower->blockers.items[i].has_blocked || (i < TUNE(KEEP, 0)))
            DN_PUSH(context, region->blockers, grower->blockers.items[i].ball);
    list_members(context, grower, region);
    return true;
}

void dn_grower_release(dn_context *context, dn_grower *grower)
{
    dn_release(context, grower->cloud.items);
    dn_release(context, grower->taken.items);
    dn_release(context, grower->blockers.items);
    dn_release(context, grower->planes.groups);
    dn_release(context, grower->sets.items);
}

void dn_region_copy(dn_context *context, dn_region *target, const dn_region *source)
{
    dn_quads_copy(context, &target->planes, &source->planes);
    dn_indices_copy(context, &target->members, &source->members);
    dn_indices_copy(context, &target->blockers, &source->blockers);
    target->centre = source->centre;
}

void dn_region_release(dn_context *context, dn_region *region)
{
    dn_release(context, region->planes.groups);
    dn_release(context, region->members.items);
    dn_release(context, region->blockers.items);
    *region = (dn_region){0};
}
