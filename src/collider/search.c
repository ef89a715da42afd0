#include "collider/search.h"

#include "math/random.h"

#include <string.h>

enum {
    KEY_BUCKETS = 512
};

typedef struct ranked {
    int patch, key;
} ranked;

typedef struct dn_mover {
    dn_grower grower;
    DN_LIST(ranked) ranks;
    dn_indices order;
    char apart[64]; /* keeps two threads off one cache line */
} dn_mover;

void dn_search_init(dn_context *context, dn_search *search, dn_problem *problem)
{
    *search = (dn_search){.movers = DN_NEW(context, dn_mover, dn_worker_count(context)), .round = (uint64_t)TUNE(SEED, 0) << 32};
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
        dn_region_release(context, &search->moves[i].region);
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

static void rank_patch(dn_context *context, dn_mover *mover, const dn_cover *cover, ranking by, int patch)
{
    int key = 400 + rough_logarithm((float)v3_distance2(patch_centre(cover, patch), by.anchor) + 1e-6F) -
              by.weight_power * rough_logarithm(cover->demands.items[patch].weight) / 4;
    DN_PUSH(context, mover->ranks, (ranked){patch, key < 0 ? 0 : key < KEY_BUCKETS ? key : KEY_BUCKETS - 1});
}

/* The seed, then the patches that would be bare without the region that is replaced. */
static void order_patches(dn_context *context, dn_mover *mover, const dn_cover *cover, const dn_move *move,
                          ranking by)
{
    mover->ranks.count = 0;
    for (int i = 0; i < cover->bare.count; i++)
        rank_patch(context, mover, cover, by, cover->bare.items[i]);
    const dn_indices *members = move->replaces >= 0 ? &cover->regions.items[move->replaces].members : NULL;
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
    dn_mover *mover = &search->movers[dn_worker_index(context)];
    order_patches(context, mover, cover, move, by);
    mover->grower.work = 0;
    move->grown = dn_grow(context, &mover->grower, cover->problem, &mover->order,
                          hinted ? &cover->regions.items[move->replaces].blockers : NULL, &move->region);
    move->work = mover->grower.work + 1000;
}

static uint64_t move_seed(const dn_search *search, int index)
{
    return dn_hash(search->round * DN_MOVES_PER_ROUND + (uint64_t)index);
}

static int pick_bare(const dn_cover *cover, uint64_t *random)
{
    int best = cover->bare.items[dn_random_below(random, cover->bare.count)];
    for (int i = 1; i < TUNE(TOUR, 2); i++) {
        int other = cover->bare.items[dn_random_below(random, cover->bare.count)];
        if (cover->demands.items[other].weight > cover->demands.items[best].weight)
            best = other;
    }
    return best;
}

/* One of the regions that come nearest to holding the patch. */
static int pick_region(const dn_cover *cover, int patch, uint64_t *random)
{
    dn_quad bound = cover->problem->patches.items[patch].bound;
    double least = INFINITY;
    int best = 0;
    for (int i = 0; i < cover->regions.count; i++) {
        const dn_quads *planes = &cover->regions.items[i].planes;
        double height = cover->problem->job->kernels->height(planes->groups, dn_lane_groups(planes->count), bound);
        double score = (dn_max(height, 0) + TUNE(NEAR, 0.5) * bound.w) * (TUNE(NOISE, 0.1) + dn_random_share(random));
        if (score < least)
            least = score, best = i;
    }
    return best;
}

static void try_new_region(dn_context *context, int index, void *argument)
{
    dn_search *search = argument;
    dn_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    move->seed = pick_bare(&search->cover, &random);
    move->replaces = -1;
    make_move(context, search, move, (ranking){patch_centre(&search->cover, move->seed), 0}, false);
}

static void try_regrowing(dn_context *context, int index, void *argument)
{
    dn_search *search = argument;
    const dn_cover *cover = &search->cover;
    dn_move *move = &search->moves[index];
    uint64_t random = move_seed(search, index);
    move->seed = pick_bare(cover, &random);
    move->replaces = pick_region(cover, move->seed, &random);
    double pull = dn_random_share(&random) * TUNE(PULL, 1);
    ranking by = {v3_mix(cover->regions.items[move->replaces].centre, patch_centre(cover, move->seed), pull),
                  (int)TUNE(WP0, 0) + dn_random_below(&random, (int)TUNE(WP, 9))};
    make_move(context, search, move, by, true);
}

static void run_moves(dn_context *context, dn_search *search, int count, dn_task_fn task)
{
    search->round++;
    dn_parallel_for(context, count, task, search);
    for (int i = 0; i < count; i++)
        search->work += search->moves[i].work;
}

static double bare_weight(const dn_cover *cover, const dn_region *region)
{
    double weight = 0;
    for (int i = 0; i < region->members.count; i++)
        if (cover->demands.items[region->members.items[i]].holders == 0)
            weight += cover->demands.items[region->members.items[i]].weight;
    return weight;
}

/* A seed that fits no region is halved. If it is too small for that, it lies on the surface and only
 * rounding can be at fault, so it becomes a region by itself. Filling is excused instead. */
static void make_room_for(dn_context *context, dn_cover *cover, int patch)
{
    if (cover->demands.items[patch].holders > 0)
        return;
    if (dn_patch_is_filling(&cover->problem->patches.items[patch])) {
        cover->demands.items[patch].holders = 1;
        return;
    }
    if (dn_cover_divide(context, cover, patch))
        return;
    dn_region alone = {.centre = patch_centre(cover, patch)};
    dn_planes_append(context, &alone.planes, (dn_plane){v3(0, 0, 0), -1});
    DN_PUSH(context, alone.members, patch);
    dn_cover_swap(context, cover, cover->regions.count, &alone);
}

void dn_search_complete(dn_context *context, dn_search *search)
{
    dn_cover *cover = &search->cover;
    int count = (int)TUNE(GREEDY, 4);
    for (dn_cover_list_bare(context, cover); cover->bare.count > 0; dn_cover_list_bare(context, cover)) {
        run_moves(context, search, count, try_new_region);
        for (double first_gain = 0;;) {
            dn_move *best = NULL;
            for (dn_move *move = search->moves; move < search->moves + count; move++) {
                move->gain = move->grown ? bare_weight(cover, &move->region) : 0;
                if (move->gain > 0.6 * first_gain && (!best || move->gain > best->gain))
                    best = move;
            }
            if (!best) {
                if (first_gain == 0)
                    make_room_for(context, cover, search->moves[0].seed);
                break;
            }
            first_gain = dn_max(first_gain, best->gain);
            dn_cover_swap(context, cover, cover->regions.count, &best->region);
            best->grown = false;
        }
    }
    dn_cover_remove_worthless(context, cover);
}

/* Best first, each judged again after those before it. */
static void keep_good_moves(dn_context *context, dn_search *search)
{
    dn_cover *cover = &search->cover;
    dn_move *sorted[DN_MOVES_PER_ROUND];
    int count = 0;
    for (dn_move *move = search->moves; move < search->moves + DN_MOVES_PER_ROUND; move++) {
        move->gain = move->grown ? dn_cover_gain(cover, move->replaces, &move->region) : -1;
        if (move->gain < 0)
            continue;
        int place = count++;
        for (; place > 0 && sorted[place - 1]->gain < move->gain; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = move;
    }
    for (int i = 0; i < count; i++)
        if (i == 0 || dn_cover_gain(cover, sorted[i]->replaces, &sorted[i]->region) >= 0)
            dn_cover_swap(context, cover, sorted[i]->replaces, &sorted[i]->region);
}

static void press_bare_patches(dn_context *context, dn_cover *cover)
{
    dn_cover_list_bare(context, cover);
    int count = cover->bare.count, divided = 0;
    float rise = (float)(TUNE(RISE, 0.3) + TUNE(RISEN, 0) / (count + 1));
    for (int i = 0; i < count; i++) {
        dn_demand *demand = &cover->demands.items[cover->bare.items[i]];
        demand->weight += rise + (float)TUNE(MULT, 0.1) * dn_min(demand->weight, TUNE(WCAP, 100));
        if (++demand->bare_rounds >= TUNE(DIVIDE, 10) && count <= TUNE(DIVMAX, 50) && demand->divisions < TUNE(DIVS, 4))
            divided += dn_cover_divide(context, cover, cover->bare.items[i]);
    }
    if (divided > 0)
        dn_cover_list_bare(context, cover);
}

bool dn_search_settle(dn_context *context, dn_search *search, long work)
{
    dn_cover *cover = &search->cover;
    dn_cover_list_bare(context, cover);
    for (long end = search->work + work; cover->bare.count > 0 && cover->regions.count > 0 && search->work < end;) {
        run_moves(context, search, DN_MOVES_PER_ROUND, try_regrowing);
        keep_good_moves(context, search);
        press_bare_patches(context, cover);
        if (TUNE(V, 0) > 1) LOG("  round %d bare %d", (int)search->round, cover->bare.count);
    }
    return cover->bare.count == 0;
}

/* Starts from the member nearest the centre that no other region holds. */
static void try_refitting(dn_context *context, int index, void *argument)
{
    dn_search *search = argument;
    const dn_cover *cover = &search->cover;
    dn_move *move = &search->moves[index];
    const dn_region *region = &cover->regions.items[move->replaces];
    double least = INFINITY;
    move->seed = 0;
    for (int i = 0; i < region->members.count; i++) {
        int patch = region->members.items[i];
        double score = v3_distance2(patch_centre(cover, patch), region->centre) + 10 * cover->demands.items[patch].holders;
        if (score < least)
            least = score, move->seed = patch;
    }
    make_move(context, search, move, (ranking){region->centre, 2}, true);
}

void dn_search_refit(dn_context *context, dn_search *search, const dn_indices *regions)
{
    dn_cover *cover = &search->cover;
    int total = regions ? regions->count : cover->regions.count;
    for (int first = 0; first < total; first += DN_MOVES_PER_ROUND) {
        int count = total - first < DN_MOVES_PER_ROUND ? total - first : DN_MOVES_PER_ROUND;
        for (int i = 0; i < count; i++)
            search->moves[i].replaces = regions ? regions->items[first + i] : first + i;
        dn_cover_list_bare(context, cover);
        run_moves(context, search, count, try_refitting);
        for (dn_move *move = search->moves; move < search->moves + count; move++) {
            if (!move->grown) {
                dn_region_copy(context, &move->region, &cover->regions.items[move->replaces]);
                move->region.members.count = 0;
                dn_planes_append(context, &move->region.planes, (dn_plane){v3(0, 0, 0), -1e-3});
            }
            dn_cover_swap(context, cover, move->replaces, &move->region);
        }
    }
}

static void remove_least_needed(dn_context *context, dn_search *search, double noise)
{
    dn_cover *cover = &search->cover;
    uint64_t random = move_seed(search, -1);
    int least = 0;
    double least_worth = INFINITY;
    for (int i = 0; i < cover->regions.count; i++) {
        double worth = dn_cover_worth(cover, i) * (1 + noise * dn_random_share(&random));
        if (worth < least_worth)
            least_worth = worth, least = i;
    }
    dn_cover_remove(context, cover, least);
    for (int i = 0; i < cover->demands.count; i++)
        cover->demands.items[i].weight = 1 + (float)TUNE(FORGET, 0.5) * (cover->demands.items[i].weight - 1);
}

void dn_search_reduce(dn_context *context, dn_search *search, long work)
{
    dn_cover *cover = &search->cover;
    dn_snapshot best = {0};
    dn_cover_save(context, cover, &best);
    for (long start = search->work, end = start + work; best.regions.count > 1 && search->work < end;) {
        dn_job_progress(context, cover->problem->job, "searching", 0.15 + 0.6 * (double)(search->work - start) / (double)work);
        remove_least_needed(context, search, TUNE(RN, 0.5));
        if (!dn_search_settle(context, search, (long)dn_min((double)(end - search->work), TUNE(SLICE, 0.25) * (double)work)))
            dn_search_complete(context, search);
        dn_cover_remove_worthless(context, cover);
        LOG("regions %d round %d patches %d work %ld", cover->regions.count, (int)search->round, cover->demands.count, search->work);
        if (cover->regions.count < best.regions.count)
            dn_cover_save(context, cover, &best);
        else if (cover->regions.count > best.regions.count + TUNE(DRIFT, 1))
            dn_cover_restore(context, cover, &best);
    }
    dn_cover_restore(context, cover, &best);
    dn_regions_release(context, &best.regions);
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
    LOG("tightness %g", reached);
    dn_balls_set_tightness(balls, 1);
    dn_regions_release(context, &best.regions);
}
