#include "colliders/decompose/local_search.h"

#include "core/math/random.h"

#include <string.h>

enum {
    KEY_BUCKETS = 512,
    WEIGHT_POWERS = 7,
    MOVES_PER_CELL = 2,
    NEW_CELLS_PER_ROUND = 4,
    ROUNDS_BEFORE_DIVIDING = 7,
    MAX_BARE_TO_DIVIDE = 50, /* with more, coarse patches are not what is in the way */
    MAX_DIVISIONS = 4,
    TRIES_AT_ONE_FEWER = 4
};

typedef struct ranked {
    int patch, key;
} ranked;

typedef struct dn_search_worker {
    dn_grower grower;
    DN_LIST(ranked) ranks;
    dn_indices order;
    char apart[64]; /* keeps two threads off one cache line */
} dn_search_worker;

void dn_search_init(dn_context *context, dn_search *search, dn_problem *problem)
{
    *search = (dn_search){.movers = DN_NEW(context, dn_search_worker, dn_worker_count(context))};
    dn_cover_init(context, &search->cover, problem);
}

void dn_search_release(dn_context *context, dn_search *search)
{
    for (int i = 0; i < dn_worker_count(context); i++) {
        dn_grower_release(context, &search->movers[i].grower);
        dn_release(context, search->movers[i].ranks.items);
        dn_release(context, search->movers[i].order.items);
    }
    for (int i = 0; i < DN_MOVES_PER_ROUND; i++)
        dn_cell_release(context, &search->moves[i].cell);
    dn_release(context, search->movers);
    dn_cover_release(context, &search->cover);
}

static vec3 patch_centre(const dn_cover *cover, int patch)
{
    return dn_quad_xyz(dn_quad_at(cover->problem->bounds.groups, (unsigned)patch));
}

/* Sixteen steps for each doubling, read off the bits of the number. */
static int rough_logarithm(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits / (1 << 19) - 127 * 16;
}

/* Near and heavy patches come first. */
typedef struct ranking {
    vec3 anchor;
    int weight_power; /* in quarters */
} ranking;

static void rank_patch(dn_context *context, dn_search_worker *mover, const dn_cover *cover, ranking by,
                       int patch)
{
    int key = 400 + rough_logarithm((float)v3_distance2(patch_centre(cover, patch), by.anchor) + 1e-6F) -
              by.weight_power * rough_logarithm(cover->demands.items[patch].weight) / 4;
    DN_PUSH(context, mover->ranks, (ranked){patch, key < 0 ? 0 : key < KEY_BUCKETS ? key : KEY_BUCKETS - 1});
}

/* The seed, then the patches that would be bare without the cell that is replaced. */
static void order_patches(dn_context *context, dn_search_worker *mover, const dn_cover *cover,
                          const dn_move *move, ranking by)
{
    mover->ranks.count = 0;
    for (int i = 0; i < cover->bare.count; i++)
        rank_patch(context, mover, cover, by, cover->bare.items[i]);
    const dn_indices *members = move->replaces >= 0 ? &cover->cells.items[move->replaces].members : NULL;
    for (int i = 0; members && i < members->count; i++)
        if (cover->demands.items[members->items[i]].holders == 1)
            rank_patch(context, mover, cover, by, members->items[i]);

    int starts[KEY_BUCKETS + 1] = {1};
    for (int i = 0; i < mover->ranks.count; i++)
        starts[mover->ranks.items[i].key + 1]++;
    for (int key = 0; key < KEY_BUCKETS; key++)
        starts[key + 1] += starts[key];
    mover->order.count = mover->ranks.count + 1;
    DN_RESERVE(context, mover->order, mover->order.count);
    mover->order.items[0] = move->seed;
    for (int i = 0; i < mover->ranks.count; i++)
        mover->order.items[starts[mover->ranks.items[i].key]++] = mover->ranks.items[i].patch;
}

static void make_move(dn_context *context, const dn_search *search, dn_move *move, ranking by, bool hinted)
{
    const dn_cover *cover = &search->cover;
    dn_search_worker *mover = &search->movers[dn_worker_index(context)];
    order_patches(context, mover, cover, move, by);
    mover->grower.work = 0;
    move->grown = dn_grow(context, &mover->grower, cover->problem, &mover->order,
                          hinted ? &cover->cells.items[move->replaces].blockers : NULL, &move->cell);
    move->work = mover->grower.work + 1000;
}

static uint64_t move_seed(const dn_search *search, int index)
{
    return dn_hash(search->round * DN_MOVES_PER_ROUND + (uint64_t)index);
}

static int pick_bare(const dn_cover *cover, uint64_t *random)
{
    int best = cover->bare.items[dn_random_below(random, cover->bare.count)];
    int other = cover->bare.items[dn_random_below(random, cover->bare.count)];
    return cover->demands.items[other].weight > cover->demands.items[best].weight ? other : best;
}

/* One of the cells that come nearest to holding the patch. */
static int pick_cell(const dn_cover *cover, int patch, uint64_t *random)
{
    dn_quad bound = cover->problem->patches.items[patch].bound;
    double least = INFINITY;
    int best = 0;
    for (int i = 0; i < cover->cells.count; i++) {
        const dn_quads *planes = &cover->cells.items[i].planes;
        double height =
            cover->problem->job->kernels->height(planes->groups, dn_lane_groups(planes->count), bound);
        double score = (dn_max(height, 0) + 0.5 * bound.w) * (0.1 + dn_random_share(random));
        if (score < least) {
            least = score;
            best = i;
        }
    }
    return best;
}

static void try_new_cell(dn_context *context, int index, void *argument)
{
    dn_search *search = argument;
    dn_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    move->seed = pick_bare(&search->cover, &random);
    move->replaces = -1;
    make_move(context, search, move, (ranking){patch_centre(&search->cover, move->seed), 0}, false);
}

/* The largest cells go first, so that the threads end a round together. */
static void choose_regrowing(dn_search *search, int count)
{
    const dn_cover *cover = &search->cover;
    uint64_t random = move_seed(search, -2);
    for (int i = 0; i < count; i++) {
        int seed = pick_bare(cover, &random), replaces = pick_cell(cover, seed, &random);
        dn_move *move = search->moves + i;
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
    dn_search *search = argument;
    const dn_cover *cover = &search->cover;
    dn_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    double pull = dn_random_share(&random);
    ranking by = {v3_mix(cover->cells.items[move->replaces].centre, patch_centre(cover, move->seed), pull),
                  dn_random_below(&random, WEIGHT_POWERS)};
    make_move(context, search, move, by, true);
}

static void run_moves(dn_context *context, dn_search *search, int count, dn_task_fn task)
{
    search->round++;
    dn_parallel_for(context, count, task, search);
    for (int i = 0; i < count; i++)
        search->work += search->moves[i].work;
}

static double bare_weight(const dn_cover *cover, const dn_cell *cell)
{
    double weight = 0;
    for (int i = 0; i < cell->members.count; i++)
        if (cover->demands.items[cell->members.items[i]].holders == 0)
            weight += cover->demands.items[cell->members.items[i]].weight;
    return weight;
}

/* A seed that fits no cell is halved. If it is too small for that, it lies on the surface and only
 * rounding can be at fault, so it becomes a cell by itself. One that is dispensable is excused. */
static void make_room_for(dn_context *context, dn_cover *cover, int patch)
{
    if (cover->demands.items[patch].holders > 0)
        return;
    if (dn_patch_is_dispensable(cover->problem->job, &cover->problem->patches.items[patch])) {
        cover->demands.items[patch].holders = 1;
        return;
    }
    if (dn_cover_divide(context, cover, patch))
        return;
    dn_cell alone = {.centre = patch_centre(cover, patch)};
    dn_planes_append(context, &alone.planes, (dn_plane){v3(0, 0, 0), -1});
    DN_PUSH(context, alone.members, patch);
    dn_cover_swap(context, cover, cover->cells.count, &alone);
}

void dn_search_complete(dn_context *context, dn_search *search)
{
    dn_cover *cover = &search->cover;
    int count = NEW_CELLS_PER_ROUND;
    for (dn_cover_list_bare(context, cover); cover->bare.count > 0; dn_cover_list_bare(context, cover)) {
        run_moves(context, search, count, try_new_cell);
        for (double first_gain = 0;;) {
            dn_move *best = NULL;
            for (dn_move *move = search->moves; move < search->moves + count; move++) {
                move->gain = move->grown ? bare_weight(cover, &move->cell) : 0;
                if (move->gain > 0.6 * first_gain && (!best || move->gain > best->gain))
                    best = move;
            }
            if (!best) {
                if (first_gain == 0)
                    make_room_for(context, cover, search->moves[0].seed);
                break;
            }
            first_gain = dn_max(first_gain, best->gain);
            dn_cover_swap(context, cover, cover->cells.count, &best->cell);
            best->grown = false;
        }
    }
    dn_cover_remove_worthless(context, cover);
}

/* Best first, each judged again after those before it. */
static void keep_good_moves(dn_context *context, dn_search *search, int move_count)
{
    dn_cover *cover = &search->cover;
    dn_move *sorted[DN_MOVES_PER_ROUND];
    int count = 0;
    for (dn_move *move = search->moves; move < search->moves + move_count; move++) {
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

static void press_bare_patches(dn_context *context, dn_cover *cover)
{
    dn_cover_list_bare(context, cover);
    int count = cover->bare.count, divided = 0;
    for (int i = 0; i < count; i++) {
        dn_demand *demand = &cover->demands.items[cover->bare.items[i]];
        demand->weight += 0.5F + 0.17F * (float)dn_min(demand->weight, 100);
        if (++demand->bare_rounds >= ROUNDS_BEFORE_DIVIDING && count <= MAX_BARE_TO_DIVIDE &&
            demand->divisions < MAX_DIVISIONS)
            divided += dn_cover_divide(context, cover, cover->bare.items[i]);
    }
    if (divided > 0)
        dn_cover_list_bare(context, cover);
}

bool dn_search_settle(dn_context *context, dn_search *search, long work)
{
    dn_cover *cover = &search->cover;
    dn_cover_list_bare(context, cover);
    for (long end = search->work + work;
         cover->bare.count > 0 && cover->cells.count > 0 && search->work < end;) {
        int count = (int)dn_min(MOVES_PER_CELL * cover->cells.count, DN_MOVES_PER_ROUND);
        choose_regrowing(search, count);
        run_moves(context, search, count, try_regrowing);
        keep_good_moves(context, search, count);
        press_bare_patches(context, cover);
    }
    return cover->bare.count == 0;
}

/* Starts from the member nearest the centre that no other cell holds. */
static void try_refitting(dn_context *context, int index, void *argument)
{
    dn_search *search = argument;
    const dn_cover *cover = &search->cover;
    dn_move *move = &search->moves[index];
    const dn_cell *cell = &cover->cells.items[move->replaces];
    double least = INFINITY;
    move->seed = 0;
    for (int i = 0; i < cell->members.count; i++) {
        int patch = cell->members.items[i];
        double score =
            v3_distance2(patch_centre(cover, patch), cell->centre) + 10 * cover->demands.items[patch].holders;
        if (score < least) {
            least = score;
            move->seed = patch;
        }
    }
    make_move(context, search, move, (ranking){cell->centre, 2}, true);
}

void dn_search_refit(dn_context *context, dn_search *search, const dn_indices *cells)
{
    dn_cover *cover = &search->cover;
    int total = cells ? cells->count : cover->cells.count;
    for (int first = 0; first < total; first += DN_MOVES_PER_ROUND) {
        int count = total - first < DN_MOVES_PER_ROUND ? total - first : DN_MOVES_PER_ROUND;
        for (int i = 0; i < count; i++)
            search->moves[i].replaces = cells ? cells->items[first + i] : first + i;
        dn_cover_list_bare(context, cover);
        run_moves(context, search, count, try_refitting);
        for (dn_move *move = search->moves; move < search->moves + count; move++) {
            if (!move->grown) {
                dn_cell_copy(context, &move->cell, &cover->cells.items[move->replaces]);
                move->cell.members.count = 0;
                dn_planes_append(context, &move->cell.planes, (dn_plane){v3(0, 0, 0), -1e-3});
            }
            dn_cover_swap(context, cover, move->replaces, &move->cell);
        }
    }
}

static void remove_least_needed(dn_context *context, dn_search *search)
{
    dn_cover *cover = &search->cover;
    uint64_t random = move_seed(search, -1);
    int least = 0;
    double least_worth = INFINITY;
    for (int i = 0; i < cover->cells.count; i++) {
        double worth = dn_cover_worth(cover, i) * (1 + 0.5 * dn_random_share(&random));
        if (worth < least_worth) {
            least_worth = worth;
            least = i;
        }
    }
    dn_cover_remove(context, cover, least);
    for (int i = 0; i < cover->demands.count; i++)
        cover->demands.items[i].weight = 1 + 0.5F * (cover->demands.items[i].weight - 1);
}

void dn_search_reduce(dn_context *context, dn_search *search, long work)
{
    dn_cover *cover = &search->cover;
    dn_snapshot best = {0};
    dn_cover_save(context, cover, &best);
    for (long start = search->work, end = start + work; best.cells.count > 1 && search->work < end;) {
        dn_decomposition_progress(context, cover->problem->job, "searching",
                                  0.15 + 0.6 * (double)(search->work - start) / (double)work);
        remove_least_needed(context, search);
        if (!dn_search_settle(context, search,
                              (long)dn_min((double)(end - search->work), (double)work / TRIES_AT_ONE_FEWER)))
            dn_search_complete(context, search);
        dn_cover_remove_worthless(context, cover);
        if (cover->cells.count < best.cells.count)
            dn_cover_save(context, cover, &best);
        else if (cover->cells.count > best.cells.count + 1)
            dn_cover_restore(context, cover, &best);
    }
    dn_cover_restore(context, cover, &best);
    dn_cells_release(context, &best.cells);
}

void dn_search_tighten(dn_context *context, dn_search *search, long work)
{
    dn_cover *cover = &search->cover;
    dn_balls *balls = &cover->problem->balls;
    dn_snapshot best = {0};
    dn_cover_save(context, cover, &best);
    double reached = 1, step = 0.8;
    for (long end = search->work + work; search->work < end && reached > 0.15 && step < 0.95;) {
        dn_balls_set_tightness(balls, reached * step);
        dn_search_refit(context, search, NULL);
        if (dn_search_settle(context, search, (end - search->work) / 2)) {
            dn_cover_remove_worthless(context, cover);
            dn_cover_save(context, cover, &best);
            reached *= step;
        } else {
            dn_cover_restore(context, cover, &best);
            step = sqrt(step);
        }
    }
    dn_balls_set_tightness(balls, 1);
    dn_cells_release(context, &best.cells);
}
