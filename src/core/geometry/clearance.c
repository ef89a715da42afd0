/* Solves the widest-path (bottleneck) problem on the grid: a Euclidean distance transform, then a flood
 * from the border with a bucket queue in order of clearance. */
#include "core/geometry/clearance.h"

#include "core/base/assert.h"
#include "core/geometry/packed.h"

enum {
    MAX_ROW = 256,
    LEVELS = 256,
    LEVELS_PER_VOXEL = 4,
    FAR2 = LEVELS * LEVELS /
           (LEVELS_PER_VOXEL * LEVELS_PER_VOXEL) /* squared distance at the last level, in voxels */
};

typedef struct distance_transform {
    const dn_flood_grid *grid;
    uint16_t *distance2;
    int axis;
} distance_transform;

/* Transforms one row by the lower envelope of parabolas (Felzenszwalb and Huttenlocher 2012). */
static void transform_row(uint16_t *row, int count, ptrdiff_t stride)
{
    DN_ASSERT(count <= MAX_ROW);
    int apex[MAX_ROW], lift[MAX_ROW], used = 0;
    float start[MAX_ROW];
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
    const distance_transform *work = argument;
    const int *size = work->grid->size;
    const ptrdiff_t strides[3] = {1, size[0], (ptrdiff_t)size[0] * size[1]};
    int across = work->axis == 0 ? 1 : 0, stacked = work->axis == 2 ? 1 : 2;
    for (int i = 0; i < size[across]; i++)
        transform_row(work->distance2 + layer * strides[stacked] + i * strides[across], size[work->axis],
                      strides[work->axis]);
}

static uint16_t *distances_to_blocked(dn_context *context, const dn_flood_grid *grid, int total)
{
    distance_transform work = {grid, DN_NEW(context, uint16_t, total), 0};
    for (int i = 0; i < total; i++)
        work.distance2[i] = grid->nodes[i] == DN_NODE_BLOCKED ? 0 : FAR2;
    for (; work.axis < 3; work.axis++)
        dn_parallel_for(context, grid->size[work.axis == 2 ? 1 : 2], transform_layer, &work);
    return work.distance2;
}

static int level_of(uint16_t distance2)
{
    return (int)dn_min(LEVELS_PER_VOXEL * sqrt(distance2) + 1, LEVELS - 1);
}

/* Given a node on the grid's border, returns the next such node. */
static int next_on_border(const dn_flood_grid *grid, int node)
{
    int x = node % grid->size[0], row = node / grid->size[0], y = row % grid->size[1],
        z = row / grid->size[1];
    bool is_inner_row = y > 0 && y < grid->size[1] - 1 && z > 0 && z < grid->size[2] - 1;
    return node + (is_inner_row && x == 0 ? grid->size[0] - 1 : 1);
}

void dn_flood_grid_find_bottlenecks(dn_context *context, dn_flood_grid *grid)
{
    if (grid->bottlenecks)
        return;
    int row = grid->size[0], layer = row * grid->size[1], total = layer * grid->size[2];
    const int steps[6] = {-1, 1, -row, row, -layer, layer};
    uint16_t *distance2 = distances_to_blocked(context, grid, total);
    uint8_t *bottlenecks = DN_NEW(context, uint8_t, total);
    dn_indices queues[LEVELS] = {0};
    for (int i = 0; i < total; i = next_on_border(grid, i)) {
        bottlenecks[i] = (uint8_t)level_of(distance2[i]);
        DN_PUSH(context, queues[bottlenecks[i]], i);
    }
    for (int level = LEVELS - 1; level > 0; level--) {
        dn_poll(context);
        while (queues[level].count > 0) {
            int node = queues[level].items[--queues[level].count];
            for (int i = 0; i < 6; i++) {
                int next = node + steps[i];
                if (next < 0 || next >= total || bottlenecks[next] > 0 || distance2[next] == 0)
                    continue;
                bottlenecks[next] = (uint8_t)dn_min(level_of(distance2[next]), level);
                DN_PUSH(context, queues[bottlenecks[next]], next);
            }
        }
        dn_release(context, queues[level].items);
    }
    dn_release(context, distance2);
    grid->bottlenecks = bottlenecks;
}

/* A morphological dilation: it spreads from the sphere's centres to the far corner of its bounding cube. */
void dn_flood_grid_mark_sheltered(dn_context *context, dn_flood_grid *grid, double radius)
{
    dn_flood_grid_find_bottlenecks(context, grid);
    int row = grid->size[0], layer = row * grid->size[1], total = layer * grid->size[2];
    int wide = (int)(LEVELS_PER_VOXEL * radius / DN_VOXEL_SIZE);
    const int steps[6] = {-1, 1, -row, row, -layer, layer};
    for (int i = 0; i < total; i++)
        grid->nodes[i] = grid->nodes[i] == DN_NODE_OUTSIDE && grid->bottlenecks[i] < wide ? DN_NODE_SHELTERED
                                                                                          : grid->nodes[i];
    for (int i = 0; i < total; i = next_on_border(grid, i))
        grid->nodes[i] = DN_NODE_OUTSIDE;
    dn_indices queue = {0};
    for (int node = 0; node < total; node++)
        for (int i = 0; i < 6 && grid->nodes[node] == DN_NODE_SHELTERED; i++)
            if (grid->nodes[node + steps[i]] == DN_NODE_OUTSIDE)
                DN_PUSH(context, queue, node + steps[i]);
    for (int round = 0, head = 0; round < 3 * radius / DN_VOXEL_SIZE; round++) {
        for (int end = queue.count; head < end; head++) {
            for (int i = 0; i < 6; i++) {
                int next = queue.items[head] + steps[i];
                if (next >= 0 && next < total && grid->nodes[next] == DN_NODE_SHELTERED) {
                    grid->nodes[next] = DN_NODE_OUTSIDE;
                    DN_PUSH(context, queue, next);
                }
            }
        }
    }
    dn_release(context, queue.items);
}

double dn_flood_grid_bottleneck(const dn_flood_grid *grid, vec3 point)
{
    vec3 voxel = v3_add(dn_flood_grid_coordinates(grid, point), v3(0.5, 0.5, 0.5));
    if (!grid->bottlenecks || !dn_flood_grid_contains(grid, voxel, 1))
        return INFINITY;
    int level = grid->bottlenecks[dn_flood_grid_index(grid, (int)voxel.x, (int)voxel.y, (int)voxel.z)];
    return level == LEVELS - 1 ? INFINITY : level * DN_VOXEL_SIZE / LEVELS_PER_VOXEL + DN_FLOOD_RADIUS;
}
