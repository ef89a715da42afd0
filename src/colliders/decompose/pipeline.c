/* Approximate convex decomposition as a set cover. Unless an exact cover has at most two hulls, it samples
 * the free space of each island, covers the surface patches with convex cells, reduces and tightens that
 * cover by local search, and fits a verified hull to each cell. */
#include "colliders/decompose/pipeline.h"

#include "colliders/decompose/exact_cover.h"
#include "colliders/decompose/hull_fit.h"
#include "colliders/decompose/islands.h"
#include "colliders/decompose/local_search.h"
#include "colliders/decompose/seam.h"
#include "core/geometry/hull_simplify.h"

enum {
    MAX_REPAIRS = 6,
    SPARE_EXACT_HULLS = 8 /* a cell may become several hulls */
};

/* The search budget, in the work units of dn_grower. Most searches stall before they spend it. */
#define WORK_PER_CELL 2e6
#define TIGHTENING_FRACTION 0.12

typedef struct fit_work {
    const dn_cover_problem *problem;
    DN_LIST(dn_hull_fit) fits; /* one per cell */
    dn_indices pending;        /* those not built yet, the largest first */
    bool force;
    dn_pieces *exact; /* the exact cover; NULL once it has been tried */
} fit_work;

/* A patch that several cells cover goes to the one that it is deepest in, which keeps hulls tight and
 * their overlaps small. But it stays with a cell whose hull is built, so that the hull can be reused. */
static int *choose_owners(dn_context *context, const dn_set_cover *cover, const fit_work *old)
{
    const dn_cover_problem *problem = cover->problem;
    int *owners = DN_NEW(context, int, problem->patches.count);
    float *heights = DN_NEW(context, float, problem->patches.count);
    for (int i = 0; i < problem->patches.count; i++) {
        heights[i] = INFINITY;
        owners[i] = -1;
    }
    int *built_by = DN_NEW(context, int, problem->patches.count); /* the cell, plus one */
    for (int index = 0; index < old->fits.count; index++)
        for (int i = 0; old->fits.items[index].pieces.count > 0 && i < old->fits.items[index].patches.count;
             i++)
            built_by[old->fits.items[index].patches.items[i]] = index + 1;
    for (int index = 0; index < cover->cells.count; index++) {
        const dn_cell *cell = &cover->cells.items[index];
        for (int i = 0; i < cell->members.count; i++) {
            int patch = cell->members.items[i];
            float height =
                built_by[patch] == index + 1
                    ? -INFINITY
                    : problem->input->kernels->height(cell->planes.groups, dn_lane_groups(cell->planes.count),
                                                      problem->patches.items[patch].bound);
            if (height < heights[patch]) {
                heights[patch] = height;
                owners[patch] = index;
            }
        }
    }
    dn_release(context, heights);
    dn_release(context, built_by);
    return owners;
}

/* Returns whether the fit was made for these patches, or is one hull for these and more. Both are sorted. */
static bool has_patches(const dn_hull_fit *fit, const dn_indices *patches)
{
    if (fit->pieces.count != 1 && fit->patches.count != patches->count)
        return false;
    int found = 0;
    for (int i = 0;
         i < fit->patches.count && found < patches->count && fit->patches.items[i] <= patches->items[found];
         i++)
        found += fit->patches.items[i] == patches->items[found];
    return found == patches->count;
}

/* Returns whether the fit has one hull, which contains every required vertex of the patches. */
static bool contains_patches(const dn_cover_problem *problem, const dn_hull_fit *fit,
                             const dn_indices *patches)
{
    for (int i = 0; fit->pieces.count == 1 && i < patches->count; i++) {
        const dn_patch *patch = &problem->patches.items[patches->items[i]];
        for (const dn_patch_vertex *corner = patch->corners; corner < patch->corners + patch->corner_count;
             corner++)
            if (dn_patch_vertex_is_required(problem->input, corner) &&
                !dn_polytope_contains(&fit->pieces.items[0].hull, dn_patch_vertex_inset(corner),
                                      DN_SIMPLIFY_SLACK))
                return false;
    }
    return fit->pieces.count == 1;
}

static void release_fits(dn_context *context, fit_work *work)
{
    for (int i = 0; i < work->fits.count; i++)
        dn_hull_fit_release(context, &work->fits.items[i]);
    dn_release(context, work->fits.items);
    dn_release(context, work->pending.items);
}

/* Reassigns the patches. A fit reuses the pieces of an earlier one that had or contains its patches. */
static void assign_patches(dn_context *context, const dn_set_cover *cover, fit_work *work)
{
    fit_work old = *work;
    *work = (fit_work){.problem = cover->problem};
    const dn_decomposition_input *input = cover->problem->input;
    bool has_outer_hulls = input->required_triangles < input->space->mesh->triangle_count;
    int *owners = choose_owners(context, cover, &old);
    work->fits.items = DN_NEW(context, dn_hull_fit, cover->cells.count);
    work->fits.count = work->fits.capacity = cover->cells.count;
    for (int patch = 0; patch < cover->problem->patches.count; patch++)
        if (owners[patch] >= 0)
            DN_PUSH(context, work->fits.items[owners[patch]].patches, patch);
    for (int i = 0; i < work->fits.count; i++) {
        dn_hull_fit *fit = &work->fits.items[i];
        for (int k = 0; k < old.fits.count && fit->patches.count > 0 && fit->pieces.count == 0; k++)
            if (has_patches(&old.fits.items[k], &fit->patches) ||
                (k == i && has_outer_hulls &&
                 contains_patches(cover->problem, &old.fits.items[k], &fit->patches)))
                dn_pieces_move(context, &fit->pieces, &old.fits.items[k].pieces);
        if (fit->pieces.count > 0 || fit->patches.count == 0)
            continue;
        int place = work->pending.count;
        DN_PUSH(context, work->pending, i);
        for (int *order = work->pending.items;
             place > 0 && work->fits.items[order[place - 1]].patches.count < fit->patches.count; place--) {
            order[place] = order[place - 1];
            order[place - 1] = i;
        }
    }
    release_fits(context, &old);
    dn_release(context, owners);
}

/* The exact cover is serial, so it runs as one more task beside the first fits. */
static void build_fit(dn_context *context, int index, void *argument)
{
    fit_work *work = argument;
    if (work->exact && index-- == 0)
        *work->exact =
            dn_cover_components(context, work->problem->input, work->fits.count + SPARE_EXACT_HULLS);
    else
        dn_hull_fit_build(context, work->problem, &work->fits.items[work->pending.items[index]], work->force);
}

/* Fits the hulls, with lazy constraint generation: where verification finds a leak, its spheres join the
 * problem and the search resumes. */
static dn_pieces build_hulls(dn_context *context, dn_local_search *search, long repair_work)
{
    dn_set_cover *cover = &search->cover;
    fit_work work = {0};
    dn_indices leaking = {0};
    dn_pieces exact = {0};
    for (int repairs = 0;; repairs++) {
        assign_patches(context, cover, &work);
        work.force = repairs == MAX_REPAIRS;
        work.exact = repairs == 0 ? &exact : NULL;
        dn_parallel_for(context, work.pending.count + (repairs == 0), build_fit, &work);
        leaking.count = 0;
        for (int i = 0; i < work.pending.count; i++) {
            const dn_hull_fit *fit = &work.fits.items[work.pending.items[i]];
            for (int k = 0; k < fit->spheres.count; k++)
                dn_free_spheres_add(context, &cover->problem->spheres, fit->spheres.items[k]);
            if (fit->pieces.count == 0)
                DN_PUSH(context, leaking, work.pending.items[i]);
        }
        if (leaking.count == 0)
            break;
        dn_local_search_refit(context, search, &leaking);
        if (!dn_local_search_repair(context, search, repair_work))
            dn_local_search_greedy_cover(context, search);
        dn_cover_remove_redundant(context, cover);
    }
    dn_pieces pieces = {0};
    for (int i = 0; i < work.fits.count; i++)
        dn_pieces_move(context, &pieces, &work.fits.items[i].pieces);
    release_fits(context, &work);
    dn_release(context, leaking.items);
    bool use_exact = exact.count > 0 && exact.count <= pieces.count;
    dn_pieces_release(context, use_exact ? &pieces : &exact);
    return use_exact ? exact : pieces;
}

static dn_pieces search_for_pieces(dn_context *context, const dn_decomposition_input *input)
{
    dn_cover_problem problem;
    dn_local_search search;
    dn_decomposition_progress(context, input, "finding the free space", 0);
    dn_cover_problem_build(context, &problem, input);
    dn_local_search_init(context, &search, &problem);
    dn_decomposition_progress(context, input, "searching", 0.1);
    dn_local_search_greedy_cover(context, &search);
    long work = (long)(input->effort * WORK_PER_CELL * (search.cover.cells.count + 2));
    dn_local_search_reduce(context, &search, work);
    dn_decomposition_progress(context, input, "tightening", 0.75);
    dn_local_search_tighten(context, &search, (long)(TIGHTENING_FRACTION * (double)work));
    dn_decomposition_progress(context, input, "building hulls", 0.85);
    dn_pieces pieces = build_hulls(context, &search, work / 4);
    dn_local_search_release(context, &search);
    dn_cover_problem_release(context, &problem);
    return pieces;
}

static dn_pieces decompose_island(dn_context *context, const dn_decomposition_input *input)
{
    dn_pieces pieces = dn_cover_whole(context, input);
    return pieces.count > 0 ? pieces : search_for_pieces(context, input);
}

dn_pieces dn_decompose(dn_context *context, const dn_decomposition_input *input)
{
    dn_pieces pieces = dn_cover_whole(context, input);
    if (pieces.count == 0)
        pieces = dn_cover_components(context, input, 2);
    if (pieces.count == 0)
        pieces = dn_decompose_islands(context, input, decompose_island);
    if (pieces.count == 0)
        pieces = search_for_pieces(context, input);
    dn_overlap_seams(context, input, &pieces);
    if (input->split_oblong)
        dn_split_oblong(context, input, &pieces);
    return pieces;
}
