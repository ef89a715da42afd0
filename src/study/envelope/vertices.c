/* Vertex enumeration by the double description method (Motzkin and others 1953), for a simple polytope: six
 * rows meet at each vertex. */
#include "study/envelope/vertices.h"

#include "core/base/assert.h"

static void start_as_box(dn_context *context, dn_polytope6 *solid)
{
    solid->vertices.count = 0;
    for (int corner = 0; corner < 1 << DN_WRENCH_AXES; corner++) {
        dn_polytope6_vertex vertex = {0};
        for (int axis = 0; axis < DN_WRENCH_AXES; axis++) {
            int row = 2 * axis + (corner >> axis & 1);
            vertex.point.at[axis] = 1 / solid->rows[row].at[axis];
            vertex.rows[0] |= (uint64_t)1 << row;
        }
        DN_PUSH(context, solid->vertices, vertex);
    }
    solid->applied = 2 * DN_WRENCH_AXES;
}

/* Returns whether at most one bit is set. */
static bool is_lone(uint64_t low, uint64_t high)
{
    return !(low && high) && ((low | high) & ((low | high) - 1)) == 0;
}

/* Each edge that the row crosses gives a vertex. Two vertices share an edge if they differ in one row. */
static void cut(dn_context *context, dn_polytope6 *solid, int row)
{
    int count = solid->vertices.count, kept = 0;
    double *heights = DN_NEW(context, double, count);
    for (int i = 0; i < count; i++)
        heights[i] = dn_wrench_dot(solid->rows[row], solid->vertices.items[i].point) - 1;
    for (int out = 0; out < count; out++)
        for (int in = 0; heights[out] > 0 && in < count; in++) {
            const dn_polytope6_vertex *a = &solid->vertices.items[in], *b = &solid->vertices.items[out];
            if (!is_lone(a->rows[0] & ~b->rows[0], a->rows[1] & ~b->rows[1]) || heights[in] > 0)
                continue;
            double fraction = heights[in] / (heights[in] - heights[out]);
            dn_polytope6_vertex crossing = {
                dn_wrench_mul_add(dn_wrench_scale(a->point, 1 - fraction), b->point, fraction),
                {a->rows[0] & b->rows[0], a->rows[1] & b->rows[1]}};
            crossing.rows[row / 64] |= (uint64_t)1 << row % 64;
            DN_PUSH(context, solid->vertices, crossing);
        }
    for (int i = 0; i < solid->vertices.count; i++)
        if (i >= count || heights[i] <= 0)
            solid->vertices.items[kept++] = solid->vertices.items[i];
    solid->vertices.count = kept;
    dn_release(context, heights);
}

void dn_enumerate_vertices(dn_context *context, dn_polytope6 *solid)
{
    DN_ASSERT(solid->count <= DN_MAX_ENVELOPE_ROWS);
    if (solid->applied == 0)
        start_as_box(context, solid);
    for (; solid->applied < solid->count; solid->applied++) {
        dn_poll(context);
        cut(context, solid, solid->applied);
    }
}
