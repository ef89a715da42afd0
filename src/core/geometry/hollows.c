/* Proves that a ball has no way out of a hollow, by approximate cell decomposition. A best-first search
 * crosses every octant that might hold the ball's centre. If it escapes by a doubtful path, the octants of
 * that path are split and it starts again. */
#include "core/geometry/hollows.h"

enum {
    MAX_OCTANTS = 4000000,
    LEAKS_PER_LEVEL = 8 /* paths through a wall, after which all walls are resolved more finely */
};

/* The budget, over the least radius, as lining a hollow with hulls costs. The remaining hollows stay open. */
#define VISITS 2e4

#define FINEST_OCTANT 0.01      /* radius, as a fraction of the ball's */
#define FIRST_WALL_OCTANT 0.005 /* radius; most walls are thick enough to block these */
#define MAX_NECK 0.8            /* fraction of a hollow's radius, where that is less than the ball's */

typedef struct searcher {
    dn_context *context;
    const dn_space *space;
    dn_octree *tree;
    double radius, wall_octant;
    dn_indices queue; /* a binary heap, the widest first */
    dn_indices reached;
    int search;
    long visits_left;
} searcher;

static dn_octant *octant(const searcher *s, int index)
{
    return &s->tree->octants.items[index];
}

static bool is_spent(const searcher *s)
{
    return s->visits_left <= 0 || s->tree->octants.count > MAX_OCTANTS;
}

static void enqueue(searcher *s, int index)
{
    int place = s->queue.count;
    DN_PUSH(s->context, s->queue, index);
    int *heap = s->queue.items;
    for (; place > 0 && octant(s, heap[(place - 1) / 2])->distance < octant(s, index)->distance;
         place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = index;
}

static int dequeue(searcher *s)
{
    int *heap = s->queue.items, widest = heap[0], last = heap[--s->queue.count], place = 0;
    for (int child = 1; child < s->queue.count; place = child, child = 2 * child + 1) {
        child += child + 1 < s->queue.count &&
                 octant(s, heap[child + 1])->distance > octant(s, heap[child])->distance;
        if (octant(s, heap[child])->distance <= octant(s, last)->distance)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return widest;
}

static void measure(const searcher *s, dn_octant *o)
{
    dn_nearest nearest = dn_space_nearest(s->space, o->centre);
    /* A larger ball is stopped by the surface itself, so it needs no inside test. */
    bool is_solid = s->radius < 2 * FIRST_WALL_OCTANT && !dn_space_is_open(s->space, o->centre, &nearest);
    o->distance = (float)(is_solid ? -nearest.distance : nearest.distance);
}

/* Queues the leaves under `index` that touch the cube and might hold the ball's centre. */
static void reach(searcher *s, int index, vec3 centre, double half_side, int previous)
{
    dn_octant *o = octant(s, index);
    if (!o->children) {
        if (o->search == s->search)
            return;
        if (isnan(o->distance))
            measure(s, o);
        double radius = dn_octant_radius(o);
        if (o->distance + radius < s->radius)
            return;
        if (o->distance > radius || radius <= s->wall_octant) {
            o->search = s->search;
            o->previous = previous;
            enqueue(s, index);
            return;
        }
        dn_octree_split(s->context, s->tree, index);
        o = octant(s, index);
    }
    static const unsigned lower_children[3] = {0x55, 0x33, 0x0f};
    unsigned touched = 0xff;
    for (int axis = 0; axis < 3; axis++) {
        if (centre.at[axis] - half_side > o->centre.at[axis])
            touched &= ~lower_children[axis];
        if (centre.at[axis] + half_side < o->centre.at[axis])
            touched &= lower_children[axis];
    }
    for (int first = o->children; touched; touched &= touched - 1)
        reach(s, first + __builtin_ctz(touched), centre, half_side, previous);
}

static bool is_way_out(const searcher *s, const dn_octant *o)
{
    vec3 offset = v3_sub(o->centre, octant(s, 0)->centre);
    return o->is_outside || dn_aabb_distance2(s->space->box, o->centre) > 0 ||
           fabs(offset.at[v3_largest_axis(offset)]) + o->half_side >= octant(s, 0)->half_side;
}

/* Returns the octant at which the search escapes, or -1. */
static int search_from(searcher *s, vec3 start)
{
    s->search++;
    s->queue.count = s->reached.count = 0;
    reach(s, 0, start, 0, -1);
    while (s->queue.count > 0) {
        int index = dequeue(s);
        if (--s->visits_left % 1024 == 0)
            dn_poll(s->context);
        DN_PUSH(s->context, s->reached, index);
        if (is_spent(s) || is_way_out(s, octant(s, index)))
            return index;
        reach(s, 0, octant(s, index)->centre, octant(s, index)->half_side, index);
    }
    return -1;
}

/* Splits the octants between which the ball may not pass, and returns whether there were any. */
static bool refine_path(searcher *s, int end, int *leaks)
{
    bool is_doubtful = false, meets_wall = false;
    for (int index = end; octant(s, index)->previous >= 0; index = octant(s, index)->previous) {
        const int ends[2] = {index, octant(s, index)->previous};
        const dn_octant *a = octant(s, ends[0]), *b = octant(s, ends[1]);
        meets_wall |= a->distance < dn_octant_radius(a);
        if (a->distance + b->distance - v3_distance(a->centre, b->centre) >= 2 * s->radius)
            continue;
        for (int i = 0; i < 2; i++) {
            const dn_octant *o = octant(s, ends[i]);
            if (!o->children && dn_octant_radius(o) > FINEST_OCTANT * s->radius) {
                dn_octree_split(s->context, s->tree, ends[i]);
                is_doubtful = true;
            }
        }
    }
    *leaks += meets_wall;
    return is_doubtful;
}

static bool is_trapped(searcher *s, vec3 start)
{
    for (int leaks = 0;;) {
        s->wall_octant = dn_max(s->radius / 2, ldexp(FIRST_WALL_OCTANT, -leaks / LEAKS_PER_LEVEL));
        int end = search_from(s, start);
        if (end < 0)
            return s->reached.count > 0;
        if (is_spent(s) || !refine_path(s, end, &leaks))
            return false;
    }
}

/* Tests whether the solid's core passes through a leaf under `index` that the search reached. */
static bool meets(const searcher *s, int index, const dn_rounded_hull *solid)
{
    const dn_octant *o = octant(s, index);
    if (!o->children && (o->search != s->search || o->distance < dn_octant_radius(o)))
        return false;
    if (dn_cloud_distance(s->space->bvh.kernels, dn_rounded_hull_core(solid), o->centre) >
        dn_octant_radius(o))
        return false;
    bool met = !o->children;
    for (int i = 0; i < 8 && !met; i++)
        met = meets(s, o->children + i, solid);
    return met;
}

static bool meets_reserved(const searcher *s, const dn_rounded_hulls *reserved)
{
    for (int i = 0; i < reserved->count; i++)
        if (meets(s, 0, &reserved->items[i]))
            return true;
    return false;
}

static void mark_hollow(searcher *s, dn_ball widest)
{
    dn_ball_centre(&s->space->bvh, &widest);
    dn_hollow hollow = {widest, s->radius, dn_aabb_empty()};
    for (int i = 0; i < s->reached.count; i++) {
        dn_octant *o = octant(s, s->reached.items[i]);
        o->hollow = s->tree->hollows.count + 1;
        for (int side = -1; side <= 1; side += 2) /* its corners lie beyond the ball's reach */
            hollow.box = dn_aabb_with(
                hollow.box, v3_mul_add(o->centre, v3(side, side, side), o->half_side + 4 * s->radius));
    }
    DN_PUSH(s->context, s->tree->hollows, hollow);
}

dn_octree *dn_find_hollows(dn_context *context, const dn_space *space, double least, double most,
                           const dn_rounded_hulls *reserved)
{
    dn_space exact = *space;
    exact.subvoxel_gaps_are_open = true;
    dn_balls seeds = dn_find_wide_gaps(context, &exact, least);
    searcher s = {context, &exact, .tree = dn_octree_create(context, &space->bvh),
                  .visits_left = (long)(VISITS / dn_max(least, 1e-3))};
    for (int i = 0; i < seeds.count && !is_spent(&s); i++) {
        const dn_ball *seed = &seeds.items[i];
        const dn_octant *start = octant(&s, dn_octree_leaf_at(s.tree, seed->centre));
        if (start->is_outside || start->hollow > 0)
            continue;
        s.radius = dn_clamp(MAX_NECK * seed->nearest.distance, least, most);
        if (is_trapped(&s, seed->centre) && !meets_reserved(&s, reserved))
            mark_hollow(&s, *seed);
        else
            for (int k = 0; k < s.reached.count; k++)
                octant(&s, s.reached.items[k])->is_outside |= octant(&s, s.reached.items[k])->distance > most;
    }
    dn_release(context, seeds.items);
    dn_release(context, s.queue.items);
    dn_release(context, s.reached.items);
    if (s.tree->hollows.count > 0)
        return s.tree;
    dn_release(context, s.tree->octants.items);
    dn_release(context, s.tree);
    return NULL;
}
