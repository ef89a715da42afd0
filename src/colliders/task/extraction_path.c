#include "colliders/task/extraction_path.h"

#include "core/math/random.h"

enum {
    FACE_DIRECTIONS = 24,
    RANDOM_DIRECTIONS = 48,
    CLIMBING_STEPS = 120,
    LATTICE = 64, /* nodes a side, with the start in the middle */
    MAX_NODES = 12000
};

#define PITCH (1.0 / 28)

typedef struct escape {
    const dn_swept_shape *mover;
    const dn_bvh *bvh;
    vec3 start, direction;
    double length; /* of a straight way that is sure to end outside */
    double score;  /* the free travel, plus the clearance once that is all of the length */
} escape;

static double score_of(dn_context *context, const escape *e, vec3 direction)
{
    double travel = dn_mover_free_travel(context, e->mover, e->start, direction, e->length, 1e-3, e->bvh);
    if (travel < e->length)
        return travel;
    /* Measured from a little way out, since the start may rest on the floor. */
    dn_solids swept = {0};
    dn_mover_sweep(context, e->mover, v3_mul_add(e->start, direction, 0.05),
                   v3_mul_add(e->start, direction, travel), &swept);
    double gap = 0.02;
    for (int i = 0; i < swept.count; i++)
        gap = dn_solid_gap(&swept.items[i], e->bvh, gap);
    dn_solids_release(context, &swept);
    return travel + dn_max(gap, 0);
}

static bool try_direction(dn_context *context, escape *e, vec3 direction)
{
    double score = v3_length(direction) > 0 ? score_of(context, e, v3_unit(direction)) : 0;
    bool is_better = score > e->score + 1e-4;
    if (is_better) {
        e->score = score;
        e->direction = v3_unit(direction);
    }
    return is_better;
}

/* Up is tried first, and wins a tie. A tight container in any pose opens along the normal of its floor. */
static void find_straight_way(dn_context *context, escape *e)
{
    for (int i = 0; i < 6; i++) {
        vec3 axis = v3(0, 0, 0);
        axis.at[2 - i / 2] = i % 2 ? -1 : 1;
        try_direction(context, e, axis);
    }
    if (e->score >= e->length && e->direction.z == 1)
        return;
    uint64_t random = 0;
    for (int i = 0; i < FACE_DIRECTIONS; i++) {
        vec3 near = v3_mul_add(e->start, v3_unit(dn_random_vector(&random)), e->mover->reach);
        dn_triangle t = dn_bvh_triangle(e->bvh, dn_bvh_nearest(e->bvh, near, INFINITY).triangle);
        try_direction(context, e, dn_triangle_normal(&t));
        try_direction(context, e, v3_scale(dn_triangle_normal(&t), -1));
    }
    for (int i = 0; i < RANDOM_DIRECTIONS; i++)
        try_direction(context, e, dn_random_vector(&random));
    double step = 0.3;
    for (int i = 0; i < CLIMBING_STEPS && step > 1e-3; i++)
        step *=
            try_direction(context, e, v3_mul_add(e->direction, dn_random_vector(&random), step)) ? 1.3 : 0.93;
}

static vec3 node_place(const escape *e, int node)
{
    int x = node % LATTICE, y = node / LATTICE % LATTICE, z = node / LATTICE / LATTICE;
    return v3_mul_add(e->start, v3(x - LATTICE / 2.0, y - LATTICE / 2.0, z - LATTICE / 2.0), PITCH);
}

static bool is_last_node(int node)
{
    for (int axis = 0; axis < 3; axis++, node /= LATTICE)
        if (node % LATTICE == 0 || node % LATTICE == LATTICE - 1)
            return true;
    return false;
}

/* Breadth first, until a node from which an axis leads straight out. Gives the way backward. */
static void find_bent_way(dn_context *context, const escape *e, dn_point_list *way)
{
    const int steps[3] = {LATTICE * LATTICE, LATTICE, 1}, first = LATTICE / 2 * (steps[0] + steps[1] + 1);
    int *parents = DN_NEW(context, int, LATTICE *steps[0]);
    dn_indices queue = {0};
    DN_PUSH(context, queue, first);
    parents[first] = first;
    for (int head = 0; head < queue.count && head < MAX_NODES && way->count == 0; head++) {
        int node = queue.items[head];
        for (int i = 0; i < 6 && !is_last_node(node) && way->count == 0; i++) {
            int next = node + (i % 2 ? -steps[i / 2] : steps[i / 2]);
            vec3 from = node_place(e, node), to = node_place(e, next),
                 far = v3_mix(from, to, 2 * e->length / PITCH);
            if (parents[next] != 0 || !dn_mover_passes(context, e->mover, from, to, e->bvh))
                continue;
            parents[next] = node;
            DN_PUSH(context, queue, next);
            if (!dn_mover_passes(context, e->mover, to, far, e->bvh))
                continue;
            DN_PUSH(context, *way, far);
            for (int back = node; back != first; back = parents[back])
                DN_PUSH(context, *way, node_place(e, back));
            DN_PUSH(context, *way, e->start);
        }
    }
    dn_release(context, queue.items);
    dn_release(context, parents);
}

bool dn_plan_extraction_path(dn_context *context, const dn_swept_shape *mover, vec3 start, const dn_bvh *bvh,
                             double extent, dn_point_list *way)
{
    escape e = {mover, bvh, start, v3(0, 0, 1), v3_length(start) + extent + mover->reach, 0};
    bool fits = dn_mover_passes(context, mover, start, start, bvh);
    dn_point_list backward = {0};
    if (fits)
        find_straight_way(context, &e);
    if (fits && e.score < e.length)
        find_bent_way(context, &e, &backward);
    DN_PUSH(context, *way, start);
    if (backward.count == 0) {
        DN_PUSH(context, *way, v3_mul_add(start, e.direction, fits ? e.length : 0));
        return e.score >= e.length;
    }
    for (int here = backward.count - 1, next = 0; here > 0; here = next) {
        for (next = 0; next < here - 1 &&
                       !dn_mover_passes(context, mover, backward.items[here], backward.items[next], bvh);)
            next++;
        DN_PUSH(context, *way, backward.items[next]);
    }
    dn_release(context, backward.items);
    return true;
}
