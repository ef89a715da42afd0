/* Translational motion planning: a stochastic search for a straight path, then breadth-first search on a
 * lattice, with shortcutting. */
#include "colliders/task/extraction_path.h"

#include "core/base/assert.h"
#include "core/math/random.h"

enum {
    FACE_DIRECTIONS = 24,
    RANDOM_DIRECTIONS = 48,
    CLIMBING_STEPS = 120,
    LATTICE = 64, /* nodes per side, with the start in the middle */
    MAX_NODES = 12000
};

#define PITCH (1.0 / 28)

typedef struct planner {
    const dn_swept_shape *swept_shape;
    const dn_bvh *bvh;
    vec3 start, direction;
    double length; /* length of a straight path that is sure to end outside */
    double score;  /* the free travel, plus the clearance once that is all of the length */
} planner;

static double score_of(dn_context *context, const planner *self, vec3 direction)
{
    double travel =
        dn_shape_cast(context, self->swept_shape, self->start, direction, self->length, 1e-3, self->bvh);
    if (travel < self->length)
        return travel;
    /* The clearance is measured from a little farther out, since the start may rest on the floor. */
    dn_rounded_hulls swept = {0};
    dn_shape_sweep(context, self->swept_shape, v3_mul_add(self->start, direction, 0.05),
                   v3_mul_add(self->start, direction, travel), &swept);
    double gap = 0.02;
    for (int i = 0; i < swept.count; i++)
        gap = dn_rounded_hull_distance(&swept.items[i], self->bvh, gap);
    dn_rounded_hulls_release(context, &swept);
    return travel + dn_max(gap, 0);
}

static bool try_direction(dn_context *context, planner *self, vec3 direction)
{
    double score = v3_length(direction) > 0 ? score_of(context, self, v3_normalize(direction)) : 0;
    bool is_better = score > self->score + 1e-4;
    if (is_better) {
        self->score = score;
        self->direction = v3_normalize(direction);
    }
    return is_better;
}

/* Up is tried first, and wins a tie. A tight container in any pose opens along the normal of its floor. */
static void find_straight_path(dn_context *context, planner *self)
{
    for (int i = 0; i < 6; i++) {
        vec3 axis = v3(0, 0, 0);
        axis.at[2 - i / 2] = i % 2 ? -1 : 1;
        try_direction(context, self, axis);
    }
    if (self->score >= self->length && self->direction.z == 1)
        return;
    uint64_t random = 0;
    for (int i = 0; i < FACE_DIRECTIONS; i++) {
        vec3 near =
            v3_mul_add(self->start, v3_normalize(dn_random_vector(&random)), self->swept_shape->reach);
        dn_triangle t = dn_bvh_triangle(self->bvh, dn_bvh_nearest(self->bvh, near, INFINITY).triangle);
        try_direction(context, self, dn_triangle_normal(&t));
        try_direction(context, self, v3_scale(dn_triangle_normal(&t), -1));
    }
    for (int i = 0; i < RANDOM_DIRECTIONS; i++)
        try_direction(context, self, dn_random_vector(&random));
    double step = 0.3;
    for (int i = 0; i < CLIMBING_STEPS && step > 1e-3; i++)
        step *= try_direction(context, self, v3_mul_add(self->direction, dn_random_vector(&random), step))
                    ? 1.3
                    : 0.93;
}

static vec3 node_position(const planner *self, int node)
{
    DN_ASSERT(node >= 0 && node < LATTICE * LATTICE * LATTICE);
    int x = node % LATTICE, y = node / LATTICE % LATTICE, z = node / LATTICE / LATTICE;
    return v3_mul_add(self->start, v3(x - LATTICE / 2.0, y - LATTICE / 2.0, z - LATTICE / 2.0), PITCH);
}

static bool is_boundary_node(int node)
{
    for (int axis = 0; axis < 3; axis++, node /= LATTICE)
        if (node % LATTICE == 0 || node % LATTICE == LATTICE - 1)
            return true;
    return false;
}

/* Searches breadth first for a node from which an axis leads straight out. The path is in reverse. */
static void find_lattice_path(dn_context *context, const planner *self, dn_point_list *path)
{
    const int steps[3] = {LATTICE * LATTICE, LATTICE, 1}, first = LATTICE / 2 * (steps[0] + steps[1] + 1);
    int *parents = DN_NEW(context, int, LATTICE *steps[0]);
    dn_indices queue = {0};
    DN_PUSH(context, queue, first);
    parents[first] = first;
    for (int head = 0; head < queue.count && head < MAX_NODES && path->count == 0; head++) {
        int node = queue.items[head];
        for (int i = 0; i < 6 && !is_boundary_node(node) && path->count == 0; i++) {
            int next = node + (i % 2 ? -steps[i / 2] : steps[i / 2]);
            vec3 from = node_position(self, node), to = node_position(self, next),
                 far = v3_lerp(from, to, 2 * self->length / PITCH);
            if (parents[next] != 0 ||
                !dn_shape_path_is_clear(context, self->swept_shape, from, to, self->bvh))
                continue;
            parents[next] = node;
            DN_PUSH(context, queue, next);
            if (!dn_shape_path_is_clear(context, self->swept_shape, to, far, self->bvh))
                continue;
            DN_PUSH(context, *path, far);
            for (int back = node; back != first; back = parents[back])
                DN_PUSH(context, *path, node_position(self, back));
            DN_PUSH(context, *path, self->start);
        }
    }
    dn_release(context, queue.items);
    dn_release(context, parents);
}

bool dn_plan_extraction_path(dn_context *context, const dn_swept_shape *swept_shape, vec3 start,
                             const dn_bvh *bvh, double extent, dn_point_list *path)
{
    planner self = {swept_shape, bvh, start, v3(0, 0, 1), v3_length(start) + extent + swept_shape->reach, 0};
    bool fits = dn_shape_path_is_clear(context, swept_shape, start, start, bvh);
    dn_point_list backward = {0};
    if (fits)
        find_straight_path(context, &self);
    if (fits && self.score < self.length)
        find_lattice_path(context, &self, &backward);
    DN_PUSH(context, *path, start);
    if (backward.count == 0) {
        DN_PUSH(context, *path, v3_mul_add(start, self.direction, fits ? self.length : 0));
        return self.score >= self.length;
    }
    for (int here = backward.count - 1, next = 0; here > 0; here = next) {
        for (next = 0; next < here - 1 && !dn_shape_path_is_clear(context, swept_shape, backward.items[here],
                                                                  backward.items[next], bvh);)
            next++;
        DN_PUSH(context, *path, backward.items[next]);
    }
    dn_release(context, backward.items);
    return true;
}
