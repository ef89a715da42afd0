/* Fits a hull behind separating planes, verifies it, and adds a plane for each violation. Patches that no
 * single hull fits are bisected. */
#include "colliders/decompose/hull_fit.h"

#include "colliders/decompose/flat_patch.h"
#include "colliders/decompose/hull_relax.h"
#include "colliders/verify/excess.h"
#include "core/geometry/hull_simplify.h"

#include <string.h>

enum {
    TRIES_WITHOUT_INSET = 3, /* then the whole inset is used, to leave simplification more room */
    TRIES = 6,
    CUTS_CHOSEN = 3,
    CUTS_FOR_KEEP_OUTS = 6,
    CUTS_WITH_INSET = 8,
    MAX_CUTS = 40
};

typedef struct fitter {
    const dn_cover_problem *problem;
    dn_hull_fit *fit;
    const dn_patch *patch; /* the distinct corners of all the polygons */
    dn_point_list inset;
    dn_cloud cloud;
    double tolerance;
    bool ignores_keep_outs; /* the last resort: the caller's own check then reports where */
    dn_quads limit_planes;  /* separate the inset points from every free sphere */
    dn_quads inner_planes;  /* a little inside those, but still outside the points */
} fitter;

typedef enum outcome {
    FITTED,
    LEAKS,
    TOO_FEW_VERTICES
} outcome;

static bool separate_sphere(dn_context *context, fitter *s, const dn_free_sphere *sphere)
{
    dn_gjk_query query = {.cloud = s->cloud,
                          .centre = sphere->centre,
                          .min_distance = dn_free_sphere_radius(sphere, 0.98),
                          .accuracy = 0.02};
    dn_gjk_result gap = dn_gjk(s->problem->input->kernels, &query, &(dn_simplex){0});
    if (gap.width < query.min_distance)
        return false;
    double room = gap.width - dn_free_sphere_radius(sphere, DN_BUDGET_SPHERES - 0.005);
    dn_plane plane = {gap.plane.normal, gap.plane.offset + dn_max(room, 0.003 * sphere->tolerance)};
    dn_planes_append(context, &s->limit_planes, plane);
    plane.offset = gap.plane.offset + dn_max(room - 0.1 * sphere->tolerance, 0);
    dn_planes_append(context, &s->inner_planes, plane);
    return true;
}

static void cull_by_last_plane(const fitter *s, dn_lane_sets *sets)
{
    sets->count = s->problem->input->kernels->cull(
        s->problem->spheres.packed.groups, sets->items, sets->count,
        dn_quad_at(s->limit_planes.groups, (unsigned)s->limit_planes.count - 1), 1);
}

static bool separate_keep_out(dn_context *context, fitter *s, const dn_keep_out *keep_out)
{
    const dn_kernels *kernels = s->problem->input->kernels;
    if (dn_keep_out_is_separated(keep_out, kernels, &s->limit_planes, keep_out->margin / 8))
        return true;
    dn_gjk_query query = {.cloud = s->cloud,
                          .other = dn_rounded_hull_core(&keep_out->solid),
                          .min_distance = keep_out->solid.radius + keep_out->margin / 4,
                          .accuracy = 0.01};
    dn_gjk_result gap = dn_gjk(kernels, &query, &(dn_simplex){0});
    double room = gap.width - query.min_distance;
    if (room < 0)
        return s->ignores_keep_outs;
    dn_planes_append(context, &s->limit_planes,
                     (dn_plane){gap.plane.normal, gap.plane.offset + room + keep_out->margin / 16});
    dn_planes_append(context, &s->inner_planes,
                     (dn_plane){gap.plane.normal, gap.plane.offset + dn_max(room - keep_out->margin, 0)});
    return true;
}

static bool build_limit_planes(dn_context *context, fitter *s)
{
    const dn_free_spheres *spheres = &s->problem->spheres;
    dn_lane_sets sets = {0};
    dn_lane_sets_fill(context, &sets, spheres->all.count);
    dn_aabb box = dn_patch_box(s->patch);
    double margin = dn_min(s->problem->input->field->coarsest * s->problem->input->field->scale.outward, 1);
    for (int side = 0; side < 6; side++) {
        vec3 normal = v3_scale(m3_identity().axis[side % 3], side < 3 ? 1 : -1);
        dn_planes_append(context, &s->limit_planes,
                         (dn_plane){normal, v3_dot(normal, side < 3 ? box.high : box.low) + margin});
        cull_by_last_plane(s, &sets);
    }
    bool separated = true;
    while (separated && sets.count > 0) {
        int sphere = s->problem->input->kernels->nearest_sphere(
            spheres->packed.groups, sets.items, sets.count, dn_quad_of(dn_aabb_centre(box), 0));
        dn_lane_sets_remove(&sets, sphere);
        separated = separate_sphere(context, s, &spheres->all.items[sphere]);
        cull_by_last_plane(s, &sets);
    }
    const dn_constraints *constraints = &s->problem->input->constraints;
    for (int i = 0; separated && i < constraints->keep_outs.count; i++)
        separated = separate_keep_out(context, s, &constraints->keep_outs.items[i]);
    dn_release(context, sets.items);
    return separated;
}

/* Gathers the inset points, and each vertex as near its original position as the inner planes allow. */
static void gather_points(dn_context *context, const fitter *s, bool undo_inset, dn_point_list *points)
{
    const dn_kernels *kernels = s->problem->input->kernels;
    int groups = dn_lane_groups(s->inner_planes.count);
    points->count = 0;
    for (int i = 0; i < s->patch->corner_count; i++) {
        vec3 inset = s->inset.items[i], point = dn_patch_vertex_at(&s->patch->corners[i]);
        DN_PUSH(context, *points, inset);
        if (!undo_inset || v3_distance2(point, inset) == 0)
            continue;
        /* The greatest height is convex, so it is no more than its chord. */
        double above = kernels->height(s->inner_planes.groups, groups, dn_quad_of(point, 0));
        double below = above > 0 ? kernels->height(s->inner_planes.groups, groups, dn_quad_of(inset, 0)) : 0;
        if (above <= 0)
            DN_PUSH(context, *points, point);
        else if (below < 0)
            DN_PUSH(context, *points, v3_lerp(inset, point, below / (below - above)));
    }
}

/* Adds planes that cut off the violations. Returns false if the inset points themselves are in violation. */
static bool add_cutting_planes(dn_context *context, fitter *s, const dn_point_list *violations)
{
    dn_free_sphere_list *spheres = &s->fit->spheres;
    bool separated = true;
    for (int i = 0; i < violations->count; i++) {
        int first = spheres->count;
        dn_free_spheres_around(context, s->problem->input, violations->items[i], spheres);
        for (int k = first; k < spheres->count; k++)
            separated &= separate_sphere(context, s, &spheres->items[k]);
    }
    return separated;
}

/* Keeps the hull of the vertices if it is within the tolerance. */
static outcome verify(dn_context *context, fitter *s, const dn_point_list *vertices, double thickened)
{
    dn_point_list violations = {0};
    dn_piece piece = {.hull = dn_polytope_of(context, vertices->items, vertices->count),
                      .thickened = thickened};
    dn_find_excess(context, s->problem->input, &piece.hull, DN_BUDGET_VERIFIED, &violations);
    outcome result = FITTED;
    if (violations.count == 0 && piece.hull.triangle_count > 0 &&
        (s->ignores_keep_outs || dn_constraints_admit_points(context, &s->problem->input->constraints,
                                                             vertices->items, vertices->count))) {
        DN_PUSH(context, s->fit->pieces, piece);
    } else {
        dn_polytope_release(context, &piece.hull);
        result = add_cutting_planes(context, s, &violations) ? TOO_FEW_VERTICES : LEAKS;
    }
    dn_release(context, violations.items);
    return result;
}

static outcome fit_round_hull(dn_context *context, fitter *s, dn_point_list *vertices)
{
    const dn_decomposition_input *input = s->problem->input;
    dn_polytope exact = dn_polytope_of(context, s->inset.items, s->inset.count);
    dn_point_list corners = {exact.vertices, exact.vertex_count, exact.vertex_count};
    dn_points8 *packed = dn_points_pack(context, corners.items, corners.count);
    dn_cloud cloud = {packed, dn_lane_groups(corners.count)};
    outcome result = TOO_FEW_VERTICES;
    if (dn_simplify_hull(context, &corners,
                         &(dn_simplify_limits){input->max_vertices, &(dn_quads){0}, s->tolerance}, vertices))
        for (int try = 0; try < TRIES && result == TOO_FEW_VERTICES &&
                          dn_relax_vertices(context, input, cloud, &s->limit_planes, s->tolerance, vertices);
             try++)
            result = verify(context, s, vertices, 0);
    dn_release(context, packed);
    dn_polytope_release(context, &exact);
    return result;
}

static outcome fit_hull(dn_context *context, fitter *s)
{
    const dn_decomposition_input *input = s->problem->input;
    dn_point_list points = {0}, vertices = {0};
    dn_simplify_limits limits = {input->max_vertices, &s->limit_planes, s->tolerance};
    outcome result = TOO_FEW_VERTICES;
    for (int try = 0; try < TRIES && result == TOO_FEW_VERTICES; try++) {
        gather_points(context, s, try < TRIES_WITHOUT_INSET, &points);
        double thickened = dn_thicken(context, input, s->tolerance, &points);
        if (dn_simplify_hull(context, &points, &limits, &vertices))
            result = verify(context, s, &vertices, thickened);
        else
            try = try < TRIES_WITHOUT_INSET ? TRIES_WITHOUT_INSET - 1 : TRIES;
    }
    if (result == TOO_FEW_VERTICES)
        result = fit_round_hull(context, s, &vertices);
    dn_release(context, points.items);
    dn_release(context, vertices.items);
    return result;
}

static outcome fit_patch(dn_context *context, const dn_cover_problem *problem, dn_hull_fit *fit,
                         const dn_patch *patch, int cuts)
{
    fitter s = {.problem = problem,
                .fit = fit,
                .tolerance = patch->tolerance,
                .ignores_keep_outs = cuts >= CUTS_FOR_KEEP_OUTS};
    if (patch->corner_count == 0)
        return FITTED;
    dn_patch distinct = dn_patch_distinct_corners(context, patch);
    s.patch = &distinct;
    for (int i = 0; i < distinct.corner_count; i++)
        DN_PUSH(context, s.inset, dn_patch_vertex_inset(&distinct.corners[i]));
    dn_points8 *packed = dn_points_pack(context, s.inset.items, s.inset.count);
    s.cloud = (dn_cloud){packed, dn_lane_groups(s.inset.count)};
    outcome result = build_limit_planes(context, &s) ? fit_hull(context, &s) : LEAKS;
    dn_release(context, packed);
    dn_patch_release(context, &distinct);
    dn_release(context, s.inset.items);
    dn_release(context, s.limit_planes.groups);
    dn_release(context, s.inner_planes.groups);
    return result;
}

/* Lists a plane through the middle, normal to each principal axis, with the longest axis first. */
static void list_cuts(dn_context *context, const dn_patch *patch, dn_plane cuts[3])
{
    vec3 *points = DN_NEW(context, vec3, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i++)
        points[i] = dn_patch_vertex_at(&patch->corners[i]);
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

typedef struct bisection {
    dn_patch halves[2];
    outcome results[2];
    dn_hull_fit fit; /* the pieces of the halves that were fitted */
} bisection;

static void release_bisection(dn_context *context, bisection *h)
{
    dn_patch_release(context, &h->halves[0]);
    dn_patch_release(context, &h->halves[1]);
    dn_hull_fit_release(context, &h->fit);
}

/* A rod with rounded ends is best split lengthwise, and most other shapes across. Releases the patch. */
static bisection bisect(dn_context *context, const dn_cover_problem *problem, dn_patch *patch, int cuts)
{
    dn_plane planes[3];
    list_cuts(context, patch, planes);
    bool chooses = cuts < CUTS_CHOSEN && !dn_cut_under_flat(problem->input, patch, planes);
    bisection best = {0};
    for (int k = 0; k < (chooses ? 3 : 1) && best.fit.pieces.count < 2; k++) {
        bisection trial = {0};
        dn_patch_cut(context, patch, planes[k], 0, trial.halves);
        for (int side = 0; side < 2; side++) {
            trial.halves[side].tolerance = patch->tolerance;
            trial.results[side] = fit_patch(context, problem, &trial.fit, &trial.halves[side], cuts + 1);
        }
        bool is_better = k == 0 || trial.fit.pieces.count == 2;
        release_bisection(context, is_better ? &best : &trial);
        best = is_better ? trial : best;
    }
    dn_patch_release(context, patch);
    return best;
}

/* Drops the inset and the optional polygons. This is the last resort: the surface itself meets any
 * tolerance. */
static void keep_only_surface(dn_context *context, const dn_decomposition_input *input, dn_patch *patch)
{
    dn_patch halves[2];
    dn_patch_partition_required(context, input, patch, halves);
    halves[0].tolerance = patch->tolerance;
    dn_patch_release(context, patch);
    dn_patch_release(context, &halves[1]);
    *patch = halves[0];
    for (int i = 0; i < patch->corner_count; i++)
        memset(patch->corners[i].offset, 0, sizeof patch->corners[i].offset);
}

/* Recursively bisects a patch that could not be fitted whole, and releases it. Returns false if it leaks
 * and `force` is not set. */
static bool split_and_fit(dn_context *context, const dn_cover_problem *problem, dn_hull_fit *fit,
                          dn_patch *patch, outcome result, bool force, int cuts)
{
    if (result == FITTED || (result == LEAKS && !force)) {
        dn_patch_release(context, patch);
        return result == FITTED;
    }
    if (cuts == MAX_CUTS)
        dn_fail(context, DN_INTERNAL_ERROR,
                "no hull keeps the tolerance near one point of the mesh; try another tolerance");
    if (cuts == CUTS_WITH_INSET)
        keep_only_surface(context, problem->input, patch);
    if (patch->corner_count == 0) {
        dn_patch_release(context, patch);
        return true;
    }
    bisection h = bisect(context, problem, patch, cuts);
    dn_pieces_move(context, &fit->pieces, &h.fit.pieces);
    for (int i = 0; i < h.fit.spheres.count; i++)
        DN_PUSH(context, fit->spheres, h.fit.spheres.items[i]);
    bool done = true;
    for (int side = 0; done && side < 2; side++)
        done = split_and_fit(context, problem, fit, &h.halves[side], h.results[side], force, cuts + 1);
    release_bisection(context, &h);
    return done;
}

void dn_hull_fit_build(dn_context *context, const dn_cover_problem *problem, dn_hull_fit *fit, bool force)
{
    dn_patch whole = {.tolerance = INFINITY};
    int count = 0;
    for (int i = 0; i < fit->patches.count; i++)
        count += problem->patches.items[fit->patches.items[i]].corner_count;
    whole.corners = DN_NEW(context, dn_patch_vertex, count);
    for (int i = 0; i < fit->patches.count; i++) {
        const dn_patch *patch = &problem->patches.items[fit->patches.items[i]];
        memcpy(whole.corners + whole.corner_count, patch->corners,
               (size_t)patch->corner_count * sizeof(dn_patch_vertex));
        whole.corner_count += patch->corner_count;
        whole.tolerance = dn_min(whole.tolerance, patch->tolerance);
    }
    if (!split_and_fit(context, problem, fit, &whole, fit_patch(context, problem, fit, &whole, 0), force, 0))
        dn_pieces_release(context, &fit->pieces);
}

void dn_hull_fit_release(dn_context *context, dn_hull_fit *fit)
{
    dn_release(context, fit->patches.items);
    dn_release(context, fit->spheres.items);
    dn_pieces_release(context, &fit->pieces);
}
