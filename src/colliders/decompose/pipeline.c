#include "colliders/decompose/pipeline.h"

#include "colliders/decompose/exact_cover.h"
#include "colliders/decompose/hull_fit.h"
#include "colliders/decompose/local_search.h"
#include "core/geometry/hull_simplify.h"

#include <string.h>

enum {
    MAX_REPAIRS = 6,
    SPARE_NATURAL_HULLS = 8 /* a cell may become several hulls */
};

/* In the units of dn_grower. Twice as much saves about one hull in thirty. */
#define WORK_PER_CELL 5e6
#define TIGHTENING_SHARE 0.12

typedef struct finishing {
    const dn_problem *problem;
    DN_LIST(dn_shape) shapes; /* one a cell */
    dn_indices waiting;       /* those not built yet, the largest first */
    bool insist;
    dn_pieces *natural; /* NULL once it has been looked for */
} finishing;

/* A patch that several cells hold goes to the one that it is deepest in, which keeps hulls tight and
 * their overlaps small. */
static int *choose_owners(dn_context *context, const dn_cover *cover)
{
    const dn_problem *problem = cover->problem;
    int *owners = DN_NEW(context, int, problem->patches.count);
    float *heights = DN_NEW(context, float, problem->patches.count);
    for (int i = 0; i < problem->patches.count; i++) {
        heights[i] = INFINITY;
        owners[i] = -1;
    }
    for (int index = 0; index < cover->cells.count; index++) {
        const dn_cell *cell = &cover->cells.items[index];
        for (int i = 0; i < cell->members.count; i++) {
            int patch = cell->members.items[i];
            float height = problem->job->kernels->height(
                cell->planes.groups, dn_lane_groups(cell->planes.count), problem->patches.items[patch].bound);
            if (height < heights[patch]) {
                heights[patch] = height;
                owners[patch] = index;
            }
        }
    }
    dn_release(context, heights);
    return owners;
}

static bool same_patches(const dn_indices *a, const dn_indices *b)
{
    return a->count == b->count && a->items && b->items &&
           memcmp(a->items, b->items, (size_t)a->count * sizeof(int)) == 0;
}

/* Whether the shape's one hull holds all that is required of the patches. */
static bool holds_patches(const dn_problem *problem, const dn_shape *shape, const dn_indices *patches)
{
    for (int i = 0; shape->pieces.count == 1 && i < patches->count; i++) {
        const dn_patch *patch = &problem->patches.items[patches->items[i]];
        for (const dn_corner *corner = patch->corners; corner < patch->corners + patch->corner_count;
             corner++)
            if (dn_corner_is_required(problem->job, corner) &&
                !dn_polytope_holds(&shape->pieces.items[0].hull, dn_corner_shifted(corner), DN_CAP_SLACK))
                return false;
    }
    return shape->pieces.count == 1;
}

static void release_shapes(dn_context *context, finishing *work)
{
    for (int i = 0; i < work->shapes.count; i++)
        dn_shape_release(context, &work->shapes.items[i]);
    dn_release(context, work->shapes.items);
    dn_release(context, work->waiting.items);
}

/* Deals the patches out anew. A shape takes over the pieces of an earlier one that had or holds its patches.
 */
static void deal_patches(dn_context *context, const dn_cover *cover, finishing *work)
{
    finishing old = *work;
    *work = (finishing){.problem = cover->problem};
    const dn_decomposition_input *job = cover->problem->job;
    bool has_envelopes = job->required_triangles < job->space->mesh->triangle_count;
    int *owners = choose_owners(context, cover);
    work->shapes.items = DN_NEW(context, dn_shape, cover->cells.count);
    work->shapes.count = work->shapes.capacity = cover->cells.count;
    for (int patch = 0; patch < cover->problem->patches.count; patch++)
        if (owners[patch] >= 0)
            DN_PUSH(context, work->shapes.items[owners[patch]].patches, patch);
    for (int i = 0; i < work->shapes.count; i++) {
        dn_shape *shape = &work->shapes.items[i];
        for (int k = 0; k < old.shapes.count && shape->patches.count > 0 && shape->pieces.count == 0; k++)
            if (same_patches(&shape->patches, &old.shapes.items[k].patches) ||
                (k == i && has_envelopes &&
                 holds_patches(cover->problem, &old.shapes.items[k], &shape->patches)))
                dn_pieces_move(context, &shape->pieces, &old.shapes.items[k].pieces);
        if (shape->pieces.count > 0 || shape->patches.count == 0)
            continue;
        int place = work->waiting.count;
        DN_PUSH(context, work->waiting, i);
        for (int *order = work->waiting.items;
             place > 0 && work->shapes.items[order[place - 1]].patches.count < shape->patches.count;
             place--) {
            order[place] = order[place - 1];
            order[place - 1] = i;
        }
    }
    release_shapes(context, &old);
    dn_release(context, owners);
}

/* The natural cover is one more task beside the first shapes, since it cannot be shared out itself. */
static void build_shape(dn_context *context, int index, void *argument)
{
    finishing *work = argument;
    if (work->natural && index-- == 0)
        *work->natural =
            dn_cover_shells(context, work->problem->job, work->shapes.count + SPARE_NATURAL_HULLS);
    else
        dn_shape_build(context, work->problem, &work->shapes.items[work->waiting.items[index]], work->insist);
}

/* Builds the hulls. Where verification finds a leak, its balls join the problem and the search goes on. */
static dn_pieces finish(dn_context *context, dn_search *search, long repair_work)
{
    dn_cover *cover = &search->cover;
    finishing work = {0};
    dn_indices leaking = {0};
    dn_pieces natural = {0};
    for (int repairs = 0;; repairs++) {
        deal_patches(context, cover, &work);
        work.insist = repairs == MAX_REPAIRS;
        work.natural = repairs == 0 ? &natural : NULL;
        dn_parallel_for(context, work.waiting.count + (repairs == 0), build_shape, &work);
        leaking.count = 0;
        for (int i = 0; i < work.waiting.count; i++) {
            const dn_shape *shape = &work.shapes.items[work.waiting.items[i]];
            for (int k = 0; k < shape->balls.count; k++)
                dn_balls_add(context, &cover->problem->balls, shape->balls.items[k]);
            if (shape->pieces.count == 0)
                DN_PUSH(context, leaking, work.waiting.items[i]);
        }
        if (leaking.count == 0)
            break;
        dn_search_refit(context, search, &leaking);
        if (!dn_search_settle(context, search, repair_work))
            dn_search_complete(context, search);
        dn_cover_remove_worthless(context, cover);
    }
    dn_pieces pieces = {0};
    for (int i = 0; i < work.shapes.count; i++)
        dn_pieces_move(context, &pieces, &work.shapes.items[i].pieces);
    release_shapes(context, &work);
    dn_release(context, leaking.items);
    bool is_natural = natural.count > 0 && natural.count <= pieces.count;
    dn_pieces_release(context, is_natural ? &pieces : &natural);
    return is_natural ? natural : pieces;
}

static dn_pieces search_for_pieces(dn_context *context, const dn_decomposition_input *job)
{
    dn_problem problem;
    dn_search search;
    dn_decomposition_progress(context, job, "finding the free space", 0);
    dn_problem_build(context, &problem, job);
    dn_search_init(context, &search, &problem);
    dn_decomposition_progress(context, job, "searching", 0.1);
    dn_search_complete(context, &search);
    long work = (long)(job->effort * WORK_PER_CELL * (search.cover.cells.count + 2));
    dn_search_reduce(context, &search, work);
    dn_decomposition_progress(context, job, "tightening", 0.75);
    dn_search_tighten(context, &search, (long)(TIGHTENING_SHARE * (double)work));
    dn_decomposition_progress(context, job, "building hulls", 0.85);
    dn_pieces pieces = finish(context, &search, work / 4);
    dn_search_release(context, &search);
    dn_problem_release(context, &problem);
    return pieces;
}

dn_pieces dn_decompose(dn_context *context, const dn_decomposition_input *job)
{
    dn_pieces pieces = dn_cover_whole(context, job);
    if (pieces.count == 0)
        pieces = dn_cover_shells(context, job, 2);
    if (pieces.count == 0)
        pieces = search_for_pieces(context, job);
    if (job->split_oblong)
        dn_split_oblong(context, job, &pieces);
    return pieces;
}
