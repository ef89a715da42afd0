/* Sides are counted into one bucket for each lower vertex, and sorted there by their higher one. */
#include "core/geometry/mesh_edges.h"

#include "core/base/sort.h"

static void sort_keys(uint64_t *keys, size_t count)
{
    if (count > 32) {
        dn_sort_keys(keys, count);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

dn_edge_table dn_edge_table_build(dn_context *context, const dn_mesh *mesh, const bool *skipped)
{
    uint32_t side_count = 3 * (uint32_t)mesh->triangle_count;
    uint32_t *buckets = DN_NEW(context, uint32_t, mesh->vertex_count + 2);
    for (uint32_t side = 0; side < side_count; side++) {
        uint32_t a = dn_side_start(mesh, side), b = dn_side_end(mesh, side);
        buckets[(a < b ? a : b) + 2] += !skipped || !skipped[side / 3];
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
        buckets[vertex + 2] += buckets[vertex + 1];

    uint64_t *keys = DN_NEW(context, uint64_t, side_count);
    for (uint32_t side = 0; side < side_count; side++) {
        uint32_t a = dn_side_start(mesh, side), b = dn_side_end(mesh, side);
        if (!skipped || !skipped[side / 3])
            keys[buckets[(a < b ? a : b) + 1]++] = (uint64_t)(a < b ? b : a) << 32 | side;
    }

    dn_edge_table table = {DN_NEW(context, uint32_t, side_count), DN_NEW(context, uint32_t, side_count + 1),
                           0};
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t first = buckets[vertex], end = buckets[vertex + 1];
        sort_keys(keys + first, end - first);
        for (uint32_t i = first; i < end; i++) {
            if (i == first || keys[i] >> 32 != keys[i - 1] >> 32)
                table.starts[table.edge_count++] = i;
            table.sides[i] = (uint32_t)keys[i];
        }
    }
    table.starts[table.edge_count] = buckets[mesh->vertex_count];
    dn_release(context, keys);
    dn_release(context, buckets);
    return table;
}

void dn_edge_table_release(dn_context *context, dn_edge_table *table)
{
    dn_release(context, table->sides);
    dn_release(context, table->starts);
}
