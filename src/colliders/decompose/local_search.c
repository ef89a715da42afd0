/* Greedy construction and weighted local search for the set cover. */
#include "colliders/decompose/local_search.h"

#include "core/base/assert.h"
#include "core/math/random.h"

#include <string.h>

enum {
    KEY_BUCKETS = 512,
    WEIGHT_POWERS = 7,
    MOVES_PER_CELL = 2,
    NEW_CELLS_PER_ROUND = 4,
    ROUNDS_BEFORE_SPLIT = 4,
    MAX_UNCOVERED_TO_SPLIT = 25, /* with more, coarse patches are not the obstacle */
    MAX_SPLITS = 4,
    MAX_FAILURES = 3 /* repairs that fail with no new best cover, at an effort of 1 */
};

/* Of the uncovered weight that a move has yet to try, the share that it may hope to cover. */
#define LIKELY_SHARE 0.15F

/* A repair makes progress when it cuts what is uncovered to this fraction. */
#define PROGRESS 0.9

typedef struct ranked {
    int patch, key;
} ranked;

typedef struct dn_search_worker {
    dn_grower grower;
    DN_LIST(ranked) ranks;
    dn_growth_order order;
    char apart[64]; /* padding against false sharing */
} dn_search_worker;

void dn_local_search_init(dn_context *context, dn_local_search *search, dn_cover_problem *problem)
{
    *search = (dn_local_search){.workers = DN_NEW(context, dn_search_worker, dn_worker_count(context))};
    dn_cover_init(context, &search->cover, problem);
}

void dn_local_search_release(dn_context *context, dn_local_search *search)
{
    for (int i = 0; i < dn_worker_count(context); i++) {
        dn_grower_release(context, &search->workers[i].grower);
        dn_release(context, search->workers[i].ranks.items);
        dn_release(context, search->workers[i].order.items);
    }
    for (int i = 0; i < DN_MOVES_PER_ROUND; i++)
        dn_cell_release(context, &search->moves[i].cell);
    dn_release(context, search->workers);
    dn_cover_release(context, &search->cover);
}

static vec3 patch_centre(const dn_set_cover *cover, int patch)
{
    return dn_quad_xyz(dn_quad_at(cover->problem->bounds.groups, (unsigned)patch));
}

/* Returns about 16 log2(value), from the bits of the float. */
static int approximate_log2(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits / (1 << 19) - 127 * 16;
}

/* Patches near the anchor and with high weights rank first. */
typedef struct ranking {
    vec3 anchor;
    int weight_power; /* the weight's exponent, in quarters */
} ranking;

static void rank_patch(dn_context *context, dn_search_worker *worker, const dn_set_cover *cover, ranking by,
                       int patch)
{
    int key = 400 + approximate_log2((float)v3_distance2(patch_centre(cover, patch), by.anchor) + 1e-6F) -
              by.weight_power * approximate_log2(cover->elements.items[patch].weight) / 4;
    DN_PUSH(context, worker->ranks, (ranked){patch, key < 0 ? 0 : key < KEY_BUCKETS ? key : KEY_BUCKETS - 1});
}

/* Orders the seed first, then the patches that would be uncovered without the replaced cell, by counting
 * sort. */
static void order_patches(dn_context *context, dn_search_worker *worker, const dn_set_cover *cover,
                          const dn_search_move *move, ranking by)
{
    worker->ranks.count = 0;
    for (int i = 0; i < cover->uncovered.count; i++)
        rank_patch(context, worker, cover, by, cover->uncovered.items[i]);
    const dn_indices *members = move->replaces >= 0 ? &cover->cells.items[move->replaces].members : NULL;
    for (int i = 0; members && i < members->count; i++)
        if (cover->elements.items[members->items[i]].cover_count == 1)
            rank_patch(context, worker, cover, by, members->items[i]);

    int starts[KEY_BUCKETS + 1] = {1};
    for (int i = 0; i < worker->ranks.count; i++)
        starts[worker->ranks.items[i].key + 1]++;
    for (int key = 0; key < KEY_BUCKETS; key++)
        starts[key + 1] += starts[key];
    worker->order.count = worker->ranks.count + 1;
    DN_RESERVE(context, worker->order, worker->order.count);
    worker->order.items[0] = (dn_candidate_patch){.patch = move->seed};
    for (int i = 0; i < worker->ranks.count; i++) {
        int patch = worker->ranks.items[i].patch;
        worker->order.items[starts[worker->ranks.items[i].key]++] =
            (dn_candidate_patch){.patch = patch, .weight = cover->elements.items[patch].weight};
    }
}

/* A move is abandoned once it has lost more of the old cell's weight than it is likely to win back. */
static void set_needed_weights(const dn_set_cover *cover, dn_growth_order *order)
{
    float needed = 0;
    for (int i = 0; i < cover->uncovered.count; i++)
        needed -= LIKELY_SHARE * cover->elements.items[cover->uncovered.items[i]].weight;
    for (dn_candidate_patch *next = order->items; next < order->items + order->count; next++) {
        needed += next->weight * (cover->elements.items[next->patch].cover_count > 0 ? 1 : LIKELY_SHARE);
        next->needed = needed;
    }
}

static void make_move(dn_context *context, const dn_local_search *search, dn_search_move *move, ranking by,
                      bool must_gain)
{
    const dn_set_cover *cover = &search->cover;
    dn_search_worker *worker = &search->workers[dn_worker_index(context)];
    order_patches(context, worker, cover, move, by);
    if (must_gain)
        set_needed_weights(cover, &worker->order);
    worker->grower.work = 0;
    move->grown = dn_cell_grow(context, &worker->grower, cover->problem, &worker->order,
                               move->replaces >= 0 ? &cover->cells.items[move->replaces] : NULL, &move->cell);
    move->work = worker->grower.work + 1000;
}

static uint64_t move_seed(const dn_local_search *search, int index)
{
    return dn_hash(search->round * DN_MOVES_PER_ROUND + (uint64_t)index);
}

static int pick_uncovered(const dn_set_cover *cover, uint64_t *random)
{
    int best = cover->uncovered.items[dn_random_below(random, cover->uncovered.count)];
    int other = cover->uncovered.items[dn_random_below(random, cover->uncovered.count)];
    return cover->elements.items[other].weight > cover->elements.items[best].weight ? other : best;
}

/* Picks at random among the cells that come nearest to containing the patch. */
static int pick_cell(const dn_set_cover *cover, int patch, uint64_t *random)
{
    dn_quad bound = cover->problem->patches.items[patch].bound;
    double min_score = INFINITY;
    int best = 0;
    for (int i = 0; i < cover->cells.count; i++) {
        const dn_quads *planes = &cover->cells.items[i].planes;
        double height =
            cover->problem->input->kernels->height(planes->groups, dn_lane_groups(planes->count), bound);
        double score = (dn_max(height, 0) + 0.5 * bound.w) * (0.1 + dn_random_uniform(random));
        if (score < min_score) {
            min_score = score;
            best = i;
        }
    }
    return best;
}

static void try_new_cell(dn_context *context, int index, void *argument)
{
    dn_local_search *search = argument;
    dn_search_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    move->seed = pick_uncovered(&search->cover, &random);
    move->replaces = -1;
    make_move(context, search, move, (ranking){patch_centre(&search->cover, move->seed), 0}, false);
}

/* Chooses the moves of a round. The largest cells go first, to balance the threads' load. */
static void choose_regrowing(dn_local_search *search, int count)
{
    const dn_set_cover *cover = &search->cover;
    uint64_t random = move_seed(search, -2);
    for (int i = 0; i < count; i++) {
        int seed = pick_uncovered(cover, &random), replaces = pick_cell(cover, seed, &random);
        dn_search_move *move = search->moves + i;
        for (; move > search->moves && cover->cells.items[move[-1].replaces].members.count <
                                           cover->cells.items[replaces].members.count;
             move--) {
            move->seed = move[-1].seed;
            move->replaces = move[-1].replaces;
        }
        move->seed = seed;
        move->replaces = replaces;
    }
}

static void try_regrowing(dn_context *context, int index, void *argument)
{
    dn_local_search *search = argument;
    const dn_set_cover *cover = &search->cover;
    dn_search_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    double pull = dn_random_uniform(&random);
    ranking by = {v3_lerp(cover->cells.items[move->replaces].centre, patch_centre(cover, move->seed), pull),
                  dn_random_below(&random, WEIGHT_POWERS)};
    make_move(context, search, move, by, true);
}

static void run_moves(dn_context *context, dn_local_search *search, int count, dn_task_fn task)
{
    DN_ASSERT(count <= DN_MOVES_PER_ROUND);
    search->round++;
    dn_parallel_for(context, count, task, search);
    for (int i = 0; i < count; i++)
        search->work += search->moves[i].work;
}

static double uncovered_weight(const dn_set_cover *cover, const dn_cell *cell)
{
    double weight = 0;
    for (int i = 0; i < cell->members.count; i++)
        if (cover->elements.items[cell->members.items[i]].cover_count == 0)
            weight += cover->elements.items[cell->members.items[i]].weight;
    return weight;
}

/* A seed that fits no cell is split. If it is too small for that, it lies on the surface and only rounding
 * can be at fault, so it becomes a cell by itself. An optional one is counted as covered. */
static void handle_infeasible_seed(dn_context *context, dn_set_cover *cover, int patch)
{
    if (cover->elements.items[patch].cover_count > 0)
        return;
    if (dn_patch_is_optional(cover->problem->input, &cover->problem->patches.items[patch])) {
        cover->elements.items[patch].cover_count = 1;
        return;
    }
    if (dn_cover_split(context, cover, patch))
        return;
    dn_cell alone = {.centre = patch_centre(cover, patch)};
    dn_planes_append(context, &alone.planes, (dn_plane){v3(0, 0, 0), -1});
    DN_PUSH(context, alone.members, patch);
    dn_cover_swap(context, cover, cover->cells.count, &alone);
}

void dn_local_search_greedy_cover(dn_context *context, dn_local_search *search)
{
    dn_set_cover *cover = &search->cover;
    int count = NEW_CELLS_PER_ROUND;
    for (dn_cover_list_uncovered(context, cover); cover->uncovered.count > 0;
         dn_cover_list_uncovered(context, cover)) {
        run_moves(context, search, count, try_new_cell);
        for (double first_gain = 0;;) {
            dn_search_move *best = NULL;
            for (dn_search_move *move = search->moves; move < search->moves + count; move++) {
                move->gain = move->grown ? uncovered_weight(cover, &move->cell) : 0;
                if (move->gain > 0.6 * first_gain && (!best || move->gain > best->gain))
                    best = move;
            }
            if (!best) {
                if (first_gain == 0)
                    handle_infeasible_seed(context, cover, search->moves[0].seed);
                break;
            }
            first_gain = dn_max(first_gain, best->gain);
            dn_cover_swap(context, cover, cover->cells.count, &best->cell);
            best->grown = false;
        }
    }
    dn_cover_remove_redundant(context, cover);
}

/* Applies the best move first, and evaluates each later one again before applying it. */
static void keep_good_moves(dn_context *context, dn_local_search *search, int move_count)
{
    dn_set_cover *cover = &search->cover;
    dn_search_move *sorted[DN_MOVES_PER_ROUND];
    int count = 0;
    for (dn_search_move *move = search->moves; move < search->moves + move_count; move++) {
        move->gain = move->grown ? dn_cover_gain(cover, move->replaces, &move->cell) : -1;
        if (move->gain < 0)
            continue;
        int place = count++;
        for (; place > 0 && sorted[place - 1]->gain < move->gain; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = move;
    }
    for (int i = 0; i < count; i++)
        if (i == 0 || dn_cover_gain(cover, sorted[i]->replaces, &sorted[i]->cell) >= 0)
            dn_cover_swap(context, cover, sorted[i]->replaces, &sorted[i]->cell);
}

static void reweight_uncovered(dn_context *context, dn_set_cover *cover)
{
    dn_cover_list_uncovered(context, cover);
    int count = cover->uncovered.count, split_count = 0;
    for (int i = 0; i < count; i++) {
        dn_cover_element *element = &cover->elements.items[cover->uncovered.items[i]];
        element->weight += 0.5F + 0.04F * (float)dn_min(element->weight, 100);
        if (++element->uncovered_rounds >= ROUNDS_BEFORE_SPLIT && count <= MAX_UNCOVERED_TO_SPLIT &&
            element->splits < MAX_SPLITS)
            split_count += dn_cover_split(context, cover, cover->uncovered.items[i]);
    }
    if (split_count > 0)
        dn_cover_list_uncovered(context, cover);
}

/* Counts the uncovered patches as they were before any was split. */
static double uncovered_size(const dn_set_cover *cover)
{
    double size = 0;
    for (int i = 0; i < cover->uncovered.count; i++)
        size += ldexp(1, -cover->elements.items[cover->uncovered.items[i]].splits);
    return size;
}

/* Returns how many rounds a repair may go without progress. One that leaves little uncovered may well
 * succeed yet, and one that leaves much of a cell's share seldom does. */
static double patience(const dn_set_cover *cover, double uncovered)
{
    double share = uncovered * cover->cells.count / cover->elements.count;
    double rounds_per_sweep = dn_max(1, cover->cells.count / (double)DN_MOVES_PER_ROUND);
    return cover->problem->input->effort * rounds_per_sweep * (6 + 30 / (1 + 10 * share));
}

bool dn_local_search_repair(dn_context *context, dn_local_search *search, long work)
{
    dn_set_cover *cover = &search->cover;
    dn_cover_list_uncovered(context, cover);
    double least = uncovered_size(cover);
    long end = search->work + work;
    for (int stalled = 0; cover->uncovered.count > 0 && cover->cells.count > 0 && search->work < end &&
                          stalled < patience(cover, least);
         stalled++) {
        int count = (int)dn_min(MOVES_PER_CELL * cover->cells.count, DN_MOVES_PER_ROUND);
        choose_regrowing(search, count);
        run_moves(context, search, count, try_regrowing);
        keep_good_moves(context, search, count);
        reweight_uncovered(context, cover);
        double size = uncovered_size(cover);
        if (size < PROGRESS * least) {
            least = size;
            stalled = -1;
        }
    }
    return cover->uncovered.count == 0;
}

/* Regrows a cell from the member nearest its centre that no other cell covers. */
static void try_refitting(dn_context *context, int index, void *argument)
{
    dn_local_search *search = argument;
    const dn_set_cover *cover = &search->cover;
    dn_search_move *move = &search->moves[index];
    const dn_cell *cell = &cover->cells.items[move->replaces];
    double min_score = INFINITY;
    move->seed = 0;
    for (int i = 0; i < cell->members.count; i++) {
        int patch = cell->members.items[i];
        double score = v3_distance2(patch_centre(cover, patch), cell->centre) +
                       10 * cover->elements.items[patch].cover_count;
        if (score < min_score) {
            min_score = score;
            move->seed = patch;
        }
    }
    make_move(context, search, move, (ranking){cell->centre, 2}, false);
}

void dn_local_search_refit(dn_context *context, dn_local_search *search, const dn_indices *cells)
{
    dn_set_cover *cover = &search->cover;
    int total = cells ? cells->count : cover->cells.count;
    for (int first = 0; first < total; first += DN_MOVES_PER_ROUND) {
        int count = total - first < DN_MOVES_PER_ROUND ? total - first : DN_MOVES_PER_ROUND;
        for (int i = 0; i < count; i++)
            search->moves[i].replaces = cells ? cells->items[first + i] : first + i;
        dn_cover_list_uncovered(context, cover);
        run_moves(context, search, count, try_refitting);
        for (dn_search_move *move = search->moves; move < search->moves + count; move++) {
            if (!move->grown) {
                dn_cell_copy(context, &move->cell, &cover->cells.items[move->replaces]);
                move->cell.members.count = 0;
                dn_planes_append(context, &move->cell.planes, (dn_plane){v3(0, 0, 0), -1e-3});
            }
            dn_cover_swap(context, cover, move->replaces, &move->cell);
        }
    }
}

static void remove_cheapest_cell(dn_context *context, dn_local_search *search)
{
    dn_set_cover *cover = &search->cover;
    uint64_t random = move_seed(search, -1);
    int cheapest = 0;
    double min_loss = INFINITY;
    for (int i = 0; i < cover->cells.count; i++) {
        double loss = dn_cover_loss(cover, i) * (1 + 0.5 * dn_random_uniform(&random));
        if (loss < min_loss) {
            min_loss = loss;
            cheapest = i;
        }
    }
    dn_cover_remove(context, cover, cheapest);
    for (int i = 0; i < cover->elements.count; i++)
        cover->elements.items[i].weight = 1 + 0.5F * (cover->elements.items[i].weight - 1);
}

void dn_local_search_reduce(dn_context *context, dn_local_search *search, long work)
{
    dn_set_cover *cover = &search->cover;
    dn_cover_snapshot best = {0};
    dn_cover_save(context, cover, &best);
    double failures_allowed = MAX_FAILURES * sqrt(cover->problem->input->effort);
    int failures = 0;
    for (long start = search->work, end = start + work;
         best.cells.count > 1 && search->work < end && failures < failures_allowed;) {
        dn_decomposition_progress(context, cover->problem->input, "searching",
                                  0.15 + 0.6 * (double)(search->work - start) / (double)work);
        remove_cheapest_cell(context, search);
        if (!dn_local_search_repair(context, search,
                                    (long)dn_min((double)(end - search->work), (double)work / 2))) {
            failures++;
            dn_local_search_greedy_cover(context, search);
        }
        dn_cover_remove_redundant(context, cover);
        if (cover->cells.count < best.cells.count) {
            dn_cover_save(context, cover, &best);
            failures = 0;
        } else if (cover->cells.count > best.cells.count + 1) {
            dn_cover_restore(context, cover, &best);
        }
    }
    dn_cover_restore(context, cover, &best);
    dn_cells_release(context, &best.cells);
}

void dn_local_search_tighten(dn_context *context, dn_local_search *search, long work)
{
    dn_set_cover *cover = &search->cover;
    dn_free_spheres *spheres = &cover->problem->spheres;
    dn_cover_snapshot best = {0};
    dn_cover_save(context, cover, &best);
    double reached = 1, step = 0.8;
    for (long end = search->work + work; search->work < end && reached > 0.15 && step < 0.95;) {
        dn_free_spheres_set_tightness(spheres, reached * step);
        dn_local_search_refit(context, search, NULL);
        if (dn_local_search_repair(context, search, (end - search->work) / 2)) {
            dn_cover_remove_redundant(context, cover);
            dn_cover_save(context, cover, &best);
            reached *= step;
        } else {
            dn_cover_restore(context, cover, &best);
            step = sqrt(step);
        }
    }
    dn_free_spheres_set_tightness(spheres, 1);
    dn_cells_release(context, &best.cells);
}
