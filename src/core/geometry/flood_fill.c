#include "core/geometry/flood_fill.h"

#include "core/geometry/packed.h"

#include <stdatomic.h>
#include <string.h>

enum {
    BORDER = 3, /* free nodes on each side of the mesh */
    TRIANGLES_PER_TASK = 64
};

typedef struct blocking {
    dn_reach *reach;
    const dn_bvh *bvh;
} blocking;

/* Half a pitch, and a little for rounding. */
#define BLOCK_RADIUS 0.5001

/* Walks the columns along the normal's main axis, where the triangle's slab holds two nodes at most. */
static void block_near(dn_reach *reach, const dn_triangle *t)
{
    dn_box box = dn_box_of(t->corner, 3);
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
    dn_plane plane = dn_plane_through(t->corner[0], v3_unit(normal));
    dn_plane rims[3];
    for (int i = 0; i < 3; i++)
        rims[i] = dn_plane_through(
            t->corner[i], v3_unit(v3_cross(v3_sub(t->corner[(i + 1) % 3], t->corner[i]), plane.normal)));
    int w = v3_largest_axis(normal), u = (w + 1) % 3, v = (w + 2) % 3, node[3];
    double steepness = 1 / plane.normal.at[w], half = BLOCK_RADIUS * fabs(steepness);
    for (node[u] = low[u]; node[u] <= high[u]; node[u]++) {
        for (node[v] = low[v]; node[v] <= high[v]; node[v]++) {
            double level =
                (plane.offset - plane.normal.at[u] * node[u] - plane.normal.at[v] * node[v]) * steepness;
            int top = (int)dn_min(level + half, high[w]);
            for (node[w] = (int)dn_max(level - half + 1, low[w]); node[w] <= top; node[w]++) {
                vec3 point = v3(node[0], node[1], node[2]);
                double past = dn_max(dn_max(dn_plane_height(rims[0], point), dn_plane_height(rims[1], point)),
                                     dn_plane_height(rims[2], point));
                _Atomic uint8_t *label =
                    (_Atomic uint8_t *)&reach->nodes[dn_reach_index(reach, node[0], node[1], node[2])];
                if (past <= BLOCK_RADIUS &&
                    atomic_load_explicit(label, memory_order_relaxed) != DN_NODE_BLOCKED &&
                    (past < 0 || dn_triangle_distance(t, point) <= BLOCK_RADIUS))
                    atomic_store_explicit(label, DN_NODE_BLOCKED, memory_order_relaxed);
            }
        }
    }
}

static void block_triangles(dn_context *context, int task, void *argument)
{
    (void)context;
    const blocking *job = argument;
    int first = task * TRIANGLES_PER_TASK;
    for (int slot = first; slot < first + TRIANGLES_PER_TASK && slot < job->bvh->slot_count; slot++) {
        dn_triangle t = dn_bvh_triangle(job->bvh, job->bvh->slots[slot]);
        for (int i = 0; i < 3; i++)
            t.corner[i] = dn_reach_place(job->reach, t.corner[i]);
        block_near(job->reach, &t);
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

/* Fills whole runs of a row at a time. */
static void flood(dn_context *context, dn_reach *reach)
{
    uint8_t *nodes = reach->nodes;
    int row = reach->size[0], layer = row * reach->size[1], total = layer * reach->size[2];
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

void dn_reach_build(dn_context *context, dn_reach *reach, const dn_bvh *bvh, dn_box box)
{
    *reach = (dn_reach){.origin = v3_mul_add(box.low, v3(1, 1, 1), -BORDER * DN_REACH_PITCH)};
    for (int axis = 0; axis < 3; axis++)
        reach->size[axis] = (int)ceil(dn_box_sides(box).at[axis] / DN_REACH_PITCH) + 2 * BORDER + 1;
    reach->nodes = DN_NEW(context, uint8_t, reach->size[0] * reach->size[1] * reach->size[2]);
    dn_parallel_for(context, (bvh->slot_count + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK, block_triangles,
                    &(blocking){reach, bvh});
    flood(context, reach);
}

void dn_reach_release(dn_context *context, dn_reach *reach)
{
    dn_release(context, reach->nodes);
    dn_release(context, reach->passages);
}

int dn_reach_joined_node(const dn_reach *reach, vec3 point, double clearance)
{
    vec3 place = dn_reach_place(reach, point);
    if (!dn_reach_holds(reach, place, BORDER - 1))
        return DN_NODE_OUTSIDE;
    double joined = clearance / DN_REACH_PITCH + 0.5;
    for (int corner = 0; corner < 8; corner++) {
        int x = (int)place.x + corner % 2, y = (int)place.y + corner / 2 % 2, z = (int)place.z + corner / 4;
        int node = reach->nodes[dn_reach_index(reach, x, y, z)];
        if (node >= DN_NODE_OUTSIDE && v3_distance2(place, v3(x, y, z)) < joined * joined)
            return node;
    }
    return DN_NODE_ENCLOSED;
}

bool dn_reach_is_near_outside(const dn_reach *reach, vec3 point)
{
    vec3 place = v3_add(dn_reach_place(reach, point), v3(0.5, 0.5, 0.5));
    if (!dn_reach_holds(reach, place, 2))
        return true;
    for (int z = (int)place.z - 2; z <= (int)place.z + 2; z++)
        for (int y = (int)place.y - 2; y <= (int)place.y + 2; y++)
            for (int x = (int)place.x - 2; x <= (int)place.x + 2; x++)
                if (reach->nodes[dn_reach_index(reach, x, y, z)] >= DN_NODE_OUTSIDE)
                    return true;
    return false;
}
