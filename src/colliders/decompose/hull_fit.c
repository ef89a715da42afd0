#include "colliders/decompose/hull_fit.h"

#include "colliders/decompose/hull_relax.h"
#include "colliders/verify/excess.h"
#include "core/geometry/hull_simplify.h"

#include <string.h>

enum {
    TRIES_UNSHIFTED = 3, /* then the inward tolerance is spent everywhere, to leave the cap more room */
    TRIES = 6,
    CUTS_CHOSEN = 3,
    CUTS_FOR_KEEP_OUTS = 6,
    CUTS_SHIFTED = 8,
    MAX_CUTS = 40
};

typedef struct shaping {
    const dn_problem *problem;
    dn_shape *shape;
    const dn_patch *patch; /* all the polygons */
    dn_point_list shifted;
    dn_cloud cloud;
    double tolerance;
    bool overlooks_keep_outs; /* the last resort: the caller's own check will then say where */
    dn_quads fence;           /* parts the shifted points from every ball */
    dn_quads inner_fence;     /* a little inside it, but still outside those points */
} shaping;

typedef enum outcome {
    SHAPED,
    LEAKS,
    TOO_FEW_VERTICES
} outcome;

static bool add_fence(dn_context *context, shaping *s, const dn_free_sphere *ball)
{
    dn_gap_query query = {
        .cloud = s->cloud, .centre = ball->centre, .needed = dn_ball_radius(ball, 0.98), .accuracy = 0.02};
    dn_gap gap = dn_gjk(s->problem->job->kernels, &query, &(dn_simplex){0});
    if (gap.width < query.needed)
        return false;
    double room = gap.width - dn_ball_radius(ball, DN_SHARE_BALLS - 0.005);
    dn_plane plane = {gap.plane.normal, gap.plane.offset + dn_max(room, 0.003 * ball->tolerance)};
    dn_planes_append(context, &s->fence, plane);
    plane.offset = gap.plane.offset + dn_max(room - 0.1 * ball->tolerance, 0);
    dn_planes_append(context, &s->inner_fence, plane);
    return true;
}

static void cull_by_last_fence(const shaping *s, dn_lane_sets *sets)
{
    sets->count =
        s->problem->job->kernels->cull(s->problem->balls.spheres.groups, sets->items, sets->count,
                                       dn_quad_at(s->fence.groups, (unsigned)s->fence.count - 1), 1);
}

static bool fence_keep_out(dn_context *context, shaping *s, const dn_keep_out *keep_out)
{
    const dn_kernels *kernels = s->problem->job->kernels;
    if (dn_keep_out_is_shut_out(keep_out, kernels, &s->fence, keep_out->margin / 8))
        return true;
    dn_gap_query query = {.cloud = s->cloud,
                          .other = dn_solid_core(&keep_out->solid),
                          .needed = keep_out->solid.radius + keep_out->margin / 4,
                          .accuracy = 0.01};
    dn_gap gap = dn_gjk(kernels, &query, &(dn_simplex){0});
    double room = gap.width - query.needed;
    if (room < 0)
        return s->overlooks_keep_outs;
    dn_planes_append(context, &s->fence,
                     (dn_plane){gap.plane.normal, gap.plane.offset + room + keep_out->margin / 16});
    dn_planes_append(context, &s->inner_fence,
                     (dn_plane){gap.plane.normal, gap.plane.offset + dn_max(room - keep_out->margin, 0)});
    return true;
}

static bool build_fence(dn_context *context, shaping *s)
{
    const dn_balls *balls = &s->problem->balls;
    dn_lane_sets sets = {0};
    dn_lane_sets_fill(context, &sets, balls->all.count);
    dn_box box = dn_patch_box(s->patch);
    double margin = dn_min(s->problem->job->field->coarsest * s->problem->job->field->scale.outward, 1);
    for (int side = 0; side < 6; side++) {
        vec3 normal = v3_scale(m3_identity().axis[side % 3], side < 3 ? 1 : -1);
        dn_planes_append(context, &s->fence,
                         (dn_plane){normal, v3_dot(normal, side < 3 ? box.high : box.low) + margin});
        cull_by_last_fence(s, &sets);
    }
    bool parted = true;
    while (parted && sets.count > 0) {
        int ball = s->problem->job->kernels->nearest_sphere(balls->spheres.groups, sets.items, sets.count,
                                                            dn_quad_of(dn_box_centre(box), 0));
        dn_lane_sets_remove(&sets, ball);
        parted = add_fence(context, s, &balls->all.items[ball]);
        cull_by_last_fence(s, &sets);
    }
    const dn_constraints *constraints = &s->problem->job->constraints;
    for (int i = 0; parted && i < constraints->keep_outs.count; i++)
        parted = fence_keep_out(context, s, &constraints->keep_outs.items[i]);
    dn_release(context, sets.items);
    return parted;
}

/* The shifted points, and each corner as near its true place as the inner fence allows. */
static void gather_points(dn_context *context, const shaping *s, bool unshift, dn_point_list *points)
{
    const dn_kernels *kernels = s->problem->job->kernels;
    int groups = dn_lane_groups(s->inner_fence.count);
    points->count = 0;
    for (int i = 0; i < s->patch->corner_count; i++) {
        vec3 shifted = s->shifted.items[i], point = dn_corner_at(&s->patch->corners[i]);
        DN_PUSH(context, *points, shifted);
        if (!unshift || v3_distance2(point, shifted) == 0)
            continue;
        /* The greatest height is convex, so it is no more than its chord. */
        double above = kernels->height(s->inner_fence.groups, groups, dn_quad_of(point, 0));
        double below = above > 0 ? kernels->height(s->inner_fence.groups, groups, dn_quad_of(shifted, 0)) : 0;
        if (above <= 0)
            DN_PUSH(context, *points, point);
        else if (below < 0)
            DN_PUSH(context, *points, v3_mix(shifted, point, below / (below - above)));
    }
}

/* Fences off the faults. False if the shifted points themselves are at fault. */
static bool learn(dn_context *context, shaping *s, const dn_point_list *faults)
{
    dn_ball_list *balls = &s->shape->balls;
    bool parted = true;
    for (int i = 0; i < faults->count; i++) {
        int first = balls->count;
        dn_balls_around(context, s->problem->job, faults->items[i], balls);
        for (int k = first; k < balls->count; k++)
            parted &= add_fence(context, s, &balls->items[k]);
    }
    return parted;
}

/* Keeps the hull of the vertices if it is within the tolerance. */
static outcome verify(dn_context *context, shaping *s, const dn_point_list *vertices, double thickened)
{
    dn_point_list faults = {0};
    dn_piece piece = {dn_polytope_of(context, vertices->items, vertices->count), thickened, 0};
    dn_find_excess(context, s->problem->job, &piece.hull, DN_SHARE_VERIFIED, &faults);
    outcome result = SHAPED;
    if (faults.count == 0 && piece.hull.triangle_count > 0 &&
        (s->overlooks_keep_outs || dn_constraints_admit_points(context, &s->problem->job->constraints,
                                                               vertices->items, vertices->count))) {
        DN_PUSH(context, s->shape->pieces, piece);
    } else {
        dn_polytope_release(context, &piece.hull);
        result = learn(context, s, &faults) ? TOO_FEW_VERTICES : LEAKS;
    }
    dn_release(context, faults.items);
    return result;
}

static outcome fit_round_hull(dn_context *context, shaping *s, dn_point_list *vertices)
{
    const dn_decomposition_input *job = s->problem->job;
    dn_polytope exact = dn_polytope_of(context, s->shifted.items, s->shifted.count);
    dn_point_list corners = {exact.vertices, exact.vertex_count, exact.vertex_count};
    dn_points8 *packed = dn_points_pack(context, corners.items, corners.count);
    dn_cloud cloud = {packed, dn_lane_groups(corners.count)};
    outcome result = TOO_FEW_VERTICES;
    if (dn_cap_hull(context, &corners, &(dn_cap_limits){job->max_vertices, &(dn_quads){0}, s->tolerance},
                    vertices))
        for (int try = 0; try < TRIES && result == TOO_FEW_VERTICES &&
                          dn_relax_vertices(context, job, cloud, &s->fence, s->tolerance, vertices);
             try++)
            result = verify(context, s, vertices, 0);
    dn_release(context, packed);
    dn_polytope_release(context, &exact);
    return result;
}

static outcome fit_hull(dn_context *context, shaping *s)
{
    const dn_decomposition_input *job = s->problem->job;
    dn_point_list points = {0}, vertices = {0};
    dn_cap_limits limits = {job->max_vertices, &s->fence, s->tolerance};
    outcome result = TOO_FEW_VERTICES;
    for (int try = 0; try < TRIES && result == TOO_FEW_VERTICES; try++) {
        gather_points(context, s, try < TRIES_UNSHIFTED, &points);
        double thickened = dn_thicken(context, job, s->tolerance, &points);
        if (dn_cap_hull(context, &points, &limits, &vertices))
            result = verify(context, s, &vertices, thickened);
        else
            try = try < TRIES_UNSHIFTED ? TRIES_UNSHIFTED - 1 : TRIES;
    }
    if (result == TOO_FEW_VERTICES)
        result = fit_round_hull(context, s, &vertices);
    dn_release(context, points.items);
    dn_release(context, vertices.items);
    return result;
}

static outcome shape_whole(dn_context *context, const dn_problem *problem, dn_shape *shape,
                           const dn_patch *patch, int cuts)
{
    shaping s = {.problem = problem,
                 .shape = shape,
                 .patch = patch,
                 .tolerance = patch->tolerance,
                 .overlooks_keep_outs = cuts >= CUTS_FOR_KEEP_OUTS};
    if (patch->corner_count == 0)
        return SHAPED;
    for (int i = 0; i < patch->corner_count; i++)
        DN_PUSH(context, s.shifted, dn_corner_shifted(&patch->corners[i]));
    dn_points8 *packed = dn_points_pack(context, s.shifted.items, s.shifted.count);
    s.cloud = (dn_cloud){packed, dn_lane_groups(s.shifted.count)};
    outcome result = build_fence(context, &s) ? fit_hull(context, &s) : LEAKS;
    dn_release(context, packed);
    dn_release(context, s.shifted.items);
    dn_release(context, s.fence.groups);
    dn_release(context, s.inner_fence.groups);
    return result;
}

/* Through the middle, at right angles to each principal axis, the longest first. */
static void list_cuts(dn_context *context, const dn_patch *patch, dn_plane cuts[3])
{
    vec3 *points = DN_NEW(context, vec3, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i++)
        points[i] = dn_corner_at(&patch->corners[i]);
    mat3 axes = dn_principal_axes(points, patch->corner_count);
    for (int k = 0; k < 3; k++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < patch->corner_count; i++) {
            low = dn_min(low, v3_dot(points[i], axes.axis[k]));

            high = dn_max(high, v3_dot(points[i], axes.axis[k]));
        }
        cuts[k] = (dn_plane){axes.axis[k], (low + high) / 2};
    }
    dn_release(context, points);
}

typedef struct halving {
    dn_patch halves[2];
    outcome results[2];
    dn_shape shape; /* of the halves that were shaped */
} halving;

static void release_halving(dn_context *context, halving *h)
{
    dn_patch_release(context, &h->halves[0]);
    dn_patch_release(context, &h->halves[1]);
    dn_shape_release(context, &h->shape);
}

/* A rod with rounded ends is best split lengthwise, and most other shapes across. Releases the patch. */
static halving halve(dn_context *context, const dn_problem *problem, dn_patch *patch, int cuts)
{
    dn_plane planes[3];
    list_cuts(context, patch, planes);
    halving best = {0};
    for (int k = 0; k < (cuts < CUTS_CHOSEN ? 3 : 1) && best.shape.pieces.count < 2; k++) {
        halving trial = {0};
        dn_patch_cut(context, patch, planes[k], 0, trial.halves);
        for (int side = 0; side < 2; side++) {
            trial.halves[side].tolerance = patch->tolerance;
            trial.results[side] = shape_whole(context, problem, &trial.shape, &trial.halves[side], cuts + 1);
        }
        bool is_better = k == 0 || trial.shape.pieces.count == 2;
        release_halving(context, is_better ? &best : &trial);
        best = is_better ? trial : best;
    }
    dn_patch_release(context, patch);
    return best;
}

/* The last resort, since the surface itself keeps any tolerance. */
static void keep_only_surface(dn_context *context, const dn_decomposition_input *job, dn_patch *patch)
{
    dn_patch halves[2];
    dn_patch_part_required(context, job, patch, halves);
    halves[0].tolerance = patch->tolerance;
    dn_patch_release(context, patch);
    dn_patch_release(context, &halves[1]);
    *patch = halves[0];
    for (int i = 0; i < patch->corner_count; i++)
        memset(patch->corners[i].shift, 0, sizeof patch->corners[i].shift);
}

/* For a patch that could not be shaped whole, and which is released. False if it leaks, and may not be cut
 * for that. */
static bool cut_up(dn_context *context, const dn_problem *problem, dn_shape *shape, dn_patch *patch,
                   outcome result, bool insist, int cuts)
{
    if (result == SHAPED || (result == LEAKS && !insist)) {
        dn_patch_release(context, patch);
        return result == SHAPED;
    }
    if (cuts == MAX_CUTS)
        dn_fail(context, DN_INTERNAL_ERROR,
                "no hull keeps the tolerance near one point of the mesh; try another tolerance");
    if (cuts == CUTS_SHIFTED)
        keep_only_surface(context, problem->job, patch);
    if (patch->corner_count == 0) {
        dn_patch_release(context, patch);
        return true;
    }
    halving h = halve(context, problem, patch, cuts);
    dn_pieces_move(context, &shape->pieces, &h.shape.pieces);
    for (int i = 0; i < h.shape.balls.count; i++)
        DN_PUSH(context, shape->balls, h.shape.balls.items[i]);
    bool done = true;
    for (int side = 0; done && side < 2; side++)
        done = cut_up(context, problem, shape, &h.halves[side], h.results[side], insist, cuts + 1);
    release_halving(context, &h);
    return done;
}

void dn_shape_build(dn_context *context, const dn_problem *problem, dn_shape *shape, bool insist)
{
    dn_patch whole = {.tolerance = INFINITY};
    int count = 0;
    for (int i = 0; i < shape->patches.count; i++)
        count += problem->patches.items[shape->patches.items[i]].corner_count;
    whole.corners = DN_NEW(context, dn_corner, count);
    for (int i = 0; i < shape->patches.count; i++) {
        const dn_patch *patch = &problem->patches.items[shape->patches.items[i]];
        memcpy(whole.corners + whole.corner_count, patch->corners,
               (size_t)patch->corner_count * sizeof(dn_corner));
        whole.corner_count += patch->corner_count;
        whole.tolerance = dn_min(whole.tolerance, patch->tolerance);
    }
    if (!cut_up(context, problem, shape, &whole, shape_whole(context, problem, shape, &whole, 0), insist, 0))
        dn_pieces_release(context, &shape->pieces);
}

void dn_shape_release(dn_context *context, dn_shape *shape)
{
    dn_release(context, shape->patches.items);
    dn_release(context, shape->balls.items);
    dn_pieces_release(context, &shape->pieces);
}
