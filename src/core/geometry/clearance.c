/* The widest way from outside to each node: a distance transform, then a flood in order of clearance. */
#include "core/geometry/clearance.h"

#include "core/geometry/packed.h"

enum {
    LONGEST_ROW = 256,
    LEVELS = 256,
    STEPS_PER_PITCH = 4,
    FAR2 = LEVELS * LEVELS / (STEPS_PER_PITCH * STEPS_PER_PITCH) /* pitches squared, at the last level */
};

typedef struct transform {
    const dn_reach *reach;
    uint16_t *distance2;
    int axis;
} transform;

/* The lower envelope of parabolas (Felzenszwalb and Huttenlocher 2012). */
static void transform_row(uint16_t *row, int count, ptrdiff_t stride)
{
    int apex[LONGEST_ROW], lift[LONGEST_ROW], used = 0;
    float start[LONGEST_ROW];
    for (int i = 0; i < count; i++) {
        if (row[i * stride] >= FAR2)
            continue;
        int here = row[i * stride] + i * i;
        float from = -1e9F;
        for (; used > 0; used--) {
            from = (float)(here - lift[used - 1]) / (float)(2 * (i - apex[used - 1]));
            if (from > start[used - 1])
                break;
        }
        apex[used] = i;
        lift[used] = here;
        start[used++] = from;
    }
    for (int i = 0, k = 0; used > 0 && i < count; i++) {
        while (k + 1 < used && start[k + 1] < (float)i)
            k++;
        int value = lift[k] + i * (i - 2 * apex[k]);
        row[i * stride] = (uint16_t)(value < FAR2 ? value : FAR2);
    }
}

static void transform_layer(dn_context *context, int layer, void *argument)
{
    (void)context;
    const transform *job = argument;
    const int *size = job->reach->size;
    const ptrdiff_t strides[3] = {1, size[0], (ptrdiff_t)size[0] * size[1]};
    int across = job->axis == 0 ? 1 : 0, stacked = job->axis == 2 ? 1 : 2;
    for (int i = 0; i < size[across]; i++)
        transform_row(job->distance2 + layer * strides[stacked] + i * strides[across], size[job->axis],
                      strides[job->axis]);
}

static uint16_t *distances_to_blocked(dn_context *context, const dn_reach *reach, int total)
{
    transform job = {reach, DN_NEW(context, uint16_t, total), 0};
    for (int i = 0; i < total; i++)
        job.distance2[i] = reach->nodes[i] == DN_NODE_BLOCKED ? 0 : FAR2;
    for (; job.axis < 3; job.axis++)
        dn_parallel_for(context, reach->size[job.axis == 2 ? 1 : 2], transform_layer, &job);
    return job.distance2;
}

static int level_of(uint16_t distance2)
{
    return (int)dn_min(STEPS_PER_PITCH * sqrt(distance2) + 1, LEVELS - 1);
}

/* The node on the grid's border that follows this one, which is on it. */
static int next_on_border(const dn_reach *reach, int node)
{
    int x = node % reach->size[0], row = node / reach->size[0], y = row % reach->size[1],
        z = row / reach->size[1];
    bool is_inner_row = y > 0 && y < reach->size[1] - 1 && z > 0 && z < reach->size[2] - 1;
    return node + (is_inner_row && x == 0 ? reach->size[0] - 1 : 1);
}

void dn_reach_measure_passages(dn_context *context, dn_reach *reach)
{
    if (reach->passages)
        return;
    int row = reach->size[0], layer = row * reach->size[1], total = layer * reach->size[2];
    const int steps[6] = {-1, 1, -row, row, -layer, layer};
    uint16_t *distance2 = distances_to_blocked(context, reach, total);
    uint8_t *passages = DN_NEW(context, uint8_t, total);
    dn_indices queues[LEVELS] = {0};
    for (int i = 0; i < total; i = next_on_border(reach, i)) {
        passages[i] = (uint8_t)level_of(distance2[i]);
        DN_PUSH(context, queues[passages[i]], i);
    }
    for (int level = LEVELS - 1; level > 0; level--) {
        dn_poll(context);
        while (queues[level].count > 0) {
            int node = queues[level].items[--queues[level].count];
            for (int i = 0; i < 6; i++) {
                int next = node + steps[i];
                if (next < 0 || next >= total || passages[next] > 0 || distance2[next] == 0)
                    continue;
                passages[next] = (uint8_t)dn_min(level_of(distance2[next]), level);
                DN_PUSH(context, queues[passages[next]], next);
            }
        }
        dn_release(context, queues[level].items);
    }
    dn_release(context, distance2);
    reach->passages = passages;
}

/* Spreads from the ball's centres to the far corner of a cube round it, a node a step. */
void dn_reach_mark_sheltered(dn_context *context, dn_reach *reach, double radius)
{
    dn_reach_measure_passages(context, reach);
    int row = reach->size[0], layer = row * reach->size[1], total = layer * reach->size[2];
    int wide = (int)(STEPS_PER_PITCH * radius / DN_REACH_PITCH);
    const int steps[6] = {-1, 1, -row, row, -layer, layer};
    for (int i = 0; i < total; i++)
        reach->nodes[i] = reach->nodes[i] == DN_NODE_OUTSIDE && reach->passages[i] < wide ? DN_NODE_SHELTERED
                                                                                          : reach->nodes[i];
    for (int i = 0; i < total; i = next_on_border(reach, i))
        reach->nodes[i] = DN_NODE_OUTSIDE;
    dn_indices queue = {0};
    for (int node = 0; node < total; node++)
        for (int i = 0; i < 6 && reach->nodes[node] == DN_NODE_SHELTERED; i++)
            if (reach->nodes[node + steps[i]] == DN_NODE_OUTSIDE)
                DN_PUSH(context, queue, node + steps[i]);
    for (int round = 0, head = 0; round < 3 * radius / DN_REACH_PITCH; round++) {
        for (int end = queue.count; head < end; head++) {
            for (int i = 0; i < 6; i++) {
                int next = queue.items[head] + steps[i];
                if (next >= 0 && next < total && reach->nodes[next] == DN_NODE_SHELTERED) {
                    reach->nodes[next] = DN_NODE_OUTSIDE;
                    DN_PUSH(context, queue, next);
                }
            }
        }
    }
    dn_release(context, queue.items);
}

double dn_reach_widest_passage(const dn_reach *reach, vec3 point)
{
    vec3 place = v3_add(dn_reach_place(reach, point), v3(0.5, 0.5, 0.5));
    if (!reach->passages || !dn_reach_holds(reach, place, 1))
        return INFINITY;
    int level = reach->passages[dn_reach_index(reach, (int)place.x, (int)place.y, (int)place.z)];
    return level == LEVELS - 1 ? INFINITY : level * DN_REACH_PITCH / STEPS_PER_PITCH + DN_REACH_SURE_RADIUS;
}
