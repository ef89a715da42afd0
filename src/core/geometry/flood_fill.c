/* Voxelizes the surface, then labels the outside with a scanline flood fill. */
#include "core/geometry/flood_fill.h"

#include "core/geometry/packed.h"

#include <stdatomic.h>
#include <string.h>

enum {
    BORDER = 3, /* free nodes on each side of the mesh */
    TRIANGLES_PER_TASK = 64
};

typedef struct voxelizer {
    dn_flood_grid *grid;
    const dn_bvh *bvh;
} voxelizer;

/* Half a voxel, with a margin for rounding. */
#define BLOCK_RADIUS 0.5001

typedef struct span {
    double first, last;
} span;

/* Narrows the span to where offset + slope x is at most `limit`. */
static void clip_span(span *s, double offset, double slope, double limit)
{
    if (slope > 0)
        s->last = dn_min(s->last, (limit - offset) / slope);
    else if (slope < 0)
        s->first = dn_max(s->first, (limit - offset) / slope);
    else if (offset > limit)
        s->last = -INFINITY;
}

/* Walks the columns along the normal's dominant axis, where the triangle's slab holds two nodes at most. */
static void voxelize_triangle(dn_flood_grid *grid, const dn_triangle *t)
{
    dn_aabb box = dn_aabb_of(t->corner, 3);
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (int)(box.low.at[axis] - BLOCK_RADIUS) + 1;
        high[axis] = (int)(box.high.at[axis] + BLOCK_RADIUS);
    }
    vec3 normal = dn_triangle_normal(t);
    dn_triangle lying = dn_triangle_on_longest_edge(t);
    vec3 base = v3_sub(lying.corner[1], lying.corner[0]);
    if (v3_dot(normal, normal) < 1e-18)
        normal = v3_dot(base, base) > 1e-18 ? v3_perpendicular(base) : v3(0, 0, 1);
    dn_plane plane = dn_plane_through(t->corner[0], v3_normalize(normal));
    dn_plane edge_planes[3];
    for (int i = 0; i < 3; i++)
        edge_planes[i] = dn_plane_through(
            t->corner[i], v3_normalize(v3_cross(v3_sub(t->corner[(i + 1) % 3], t->corner[i]), plane.normal)));
    int w = v3_largest_axis(normal), u = (w + 1) % 3, v = (w + 2) % 3, node[3];
    double steepness = 1 / plane.normal.at[w], half = BLOCK_RADIUS * fabs(steepness);
    for (node[u] = low[u]; node[u] <= high[u]; node[u]++) {
        /* The row's columns that can be near the triangle, and those that are sure to be over it. */
        span near = {low[v], high[v]}, over = near;
        for (int i = 0; i < 3; i++) {
            vec3 n = edge_planes[i].normal;
            double tilt = n.at[w] * steepness, slope = n.at[v] - tilt * plane.normal.at[v];
            double offset =
                (n.at[u] - tilt * plane.normal.at[u]) * node[u] + tilt * plane.offset - edge_planes[i].offset;
            double slack = fabs(n.at[w]) * half + 1e-6;
            clip_span(&near, offset, slope, BLOCK_RADIUS + slack);
            clip_span(&over, offset, slope, -slack);
        }
        for (node[v] = (int)dn_min(near.first, high[v]); node[v] <= near.last; node[v]++) {
            bool is_over = node[v] >= over.first && node[v] <= over.last;
            double level =
                (plane.offset - plane.normal.at[u] * node[u] - plane.normal.at[v] * node[v]) * steepness;
            int top = (int)dn_min(level + half, high[w]);
            for (node[w] = (int)dn_max(level - half + 1, low[w]); node[w] <= top; node[w]++) {
                vec3 point = v3(node[0], node[1], node[2]);
                double past = -INFINITY;
                for (int i = 0; i < 3 && !is_over; i++)
                    past = dn_max(past, dn_plane_distance(edge_planes[i], point));
                _Atomic uint8_t *label =
                    (_Atomic uint8_t *)&grid->nodes[dn_flood_grid_index(grid, node[0], node[1], node[2])];
                if (past <= BLOCK_RADIUS &&
                    atomic_load_explicit(label, memory_order_relaxed) != DN_NODE_BLOCKED &&
                    (past < 0 || dn_triangle_distance(t, point) <= BLOCK_RADIUS))
                    atomic_store_explicit(label, DN_NODE_BLOCKED, memory_order_relaxed);
            }
        }
    }
}

static void voxelize_triangles(dn_context *context, int task, void *argument)
{
    (void)context;
    const voxelizer *work = argument;
    int first = task * TRIANGLES_PER_TASK;
    for (int slot = first; slot < first + TRIANGLES_PER_TASK && slot < work->bvh->slot_count; slot++) {
        dn_triangle t = dn_bvh_triangle(work->bvh, work->bvh->slots[slot]);
        for (int i = 0; i < 3; i++)
            t.corner[i] = dn_flood_grid_coordinates(work->grid, t.corner[i]);
        voxelize_triangle(work->grid, &t);
    }
}

/* Queues the first node of each enclosed run from `first` to `end`. */
static void queue_runs(dn_context *context, const uint8_t *nodes, int first, int end, dn_indices *queue)
{
    for (const uint8_t *node = nodes + first; node && node < nodes + end;) {
        node = memchr(node, DN_NODE_ENCLOSED, (size_t)(nodes + end - node));
        if (node) {
            DN_PUSH(context, *queue, (int)(node - nodes));
            node = memchr(node, DN_NODE_BLOCKED, (size_t)(nodes + end - node));
        }
    }
}

/* Fills from a corner of the grid, one run of a row at a time. */
static void scanline_fill(dn_context *context, dn_flood_grid *grid)
{
    uint8_t *nodes = grid->nodes;
    int row = grid->size[0], layer = row * grid->size[1], total = layer * grid->size[2];
    const int steps[4] = {-layer, layer, -row, row};
    dn_indices queue = {0};
    DN_PUSH(context, queue, 0);
    while (queue.count > 0) {
        int first = queue.items[--queue.count], row_start = first - first % row;
        if (nodes[first] != DN_NODE_ENCLOSED)
            continue;
        const uint8_t *wall = memchr(nodes + first, DN_NODE_BLOCKED, (size_t)(row_start + row - first));
        int end = wall ? (int)(wall - nodes) : row_start + row;
        while (first > row_start && nodes[first - 1] == DN_NODE_ENCLOSED)
            first--;
        memset(nodes + first, DN_NODE_OUTSIDE, (size_t)(end - first));
        for (int i = 0; i < 4; i++)
            if (first + steps[i] >= 0 && end + steps[i] <= total)
                queue_runs(context, nodes, first + steps[i], end + steps[i], &queue);
    }
    dn_release(context, queue.items);
}

void dn_flood_grid_build(dn_context *context, dn_flood_grid *grid, const dn_bvh *bvh, dn_aabb box)
{
    *grid = (dn_flood_grid){.origin = v3_mul_add(box.low, v3(1, 1, 1), -BORDER * DN_VOXEL_SIZE)};
    for (int axis = 0; axis < 3; axis++)
        grid->size[axis] = (int)ceil(dn_aabb_sides(box).at[axis] / DN_VOXEL_SIZE) + 2 * BORDER + 1;
    grid->nodes = DN_NEW(context, uint8_t, grid->size[0] * grid->size[1] * grid->size[2]);
    dn_parallel_for(context, (bvh->slot_count + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK,
                    voxelize_triangles, &(voxelizer){grid, bvh});
    scanline_fill(context, grid);
}

void dn_flood_grid_release(dn_context *context, dn_flood_grid *grid)
{
    dn_release(context, grid->nodes);
    dn_release(context, grid->bottlenecks);
}

int dn_flood_grid_label(const dn_flood_grid *grid, vec3 point, double clearance)
{
    vec3 voxel = dn_flood_grid_coordinates(grid, point);
    if (!dn_flood_grid_contains(grid, voxel, BORDER - 1))
        return DN_NODE_OUTSIDE;
    double joined = clearance / DN_VOXEL_SIZE + 0.5;
    for (int corner = 0; corner < 8; corner++) {
        int x = (int)voxel.x + corner % 2, y = (int)voxel.y + corner / 2 % 2, z = (int)voxel.z + corner / 4;
        int node = grid->nodes[dn_flood_grid_index(grid, x, y, z)];
        if (node >= DN_NODE_OUTSIDE && v3_distance2(voxel, v3(x, y, z)) < joined * joined)
            return node;
    }
    return DN_NODE_ENCLOSED;
}

bool dn_flood_grid_is_near_outside(const dn_flood_grid *grid, vec3 point)
{
    vec3 voxel = v3_add(dn_flood_grid_coordinates(grid, point), v3(0.5, 0.5, 0.5));
    if (!dn_flood_grid_contains(grid, voxel, 2))
        return true;
    for (int z = (int)voxel.z - 2; z <= (int)voxel.z + 2; z++)
        for (int y = (int)voxel.y - 2; y <= (int)voxel.y + 2; y++)
            for (int x = (int)voxel.x - 2; x <= (int)voxel.x + 2; x++)
                if (grid->nodes[dn_flood_grid_index(grid, x, y, z)] >= DN_NODE_OUTSIDE)
                    return true;
    return false;
}
