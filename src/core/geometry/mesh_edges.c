/* Builds the edge table: a counting sort of the half-edges by lower vertex, then a sort by higher vertex. */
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
    uint32_t halfedge_count = 3 * (uint32_t)mesh->triangle_count;
    uint32_t *buckets = DN_NEW(context, uint32_t, mesh->vertex_count + 2);
    for (uint32_t halfedge = 0; halfedge < halfedge_count; halfedge++) {
        uint32_t a = dn_halfedge_start(mesh, halfedge), b = dn_halfedge_end(mesh, halfedge);
        buckets[(a < b ? a : b) + 2] += !skipped || !skipped[halfedge / 3];
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
        buckets[vertex + 2] += buckets[vertex + 1];

    uint64_t *keys = DN_NEW(context, uint64_t, halfedge_count);
    for (uint32_t halfedge = 0; halfedge < halfedge_count; halfedge++) {
        uint32_t a = dn_halfedge_start(mesh, halfedge), b = dn_halfedge_end(mesh, halfedge);
        if (!skipped || !skipped[halfedge / 3])
            keys[buckets[(a < b ? a : b) + 1]++] = (uint64_t)(a < b ? b : a) << 32 | halfedge;
    }

    dn_edge_table table = {DN_NEW(context, uint32_t, halfedge_count),
                           DN_NEW(context, uint32_t, halfedge_count + 1), 0};
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t first = buckets[vertex], end = buckets[vertex + 1];
        sort_keys(keys + first, end - first);
        for (uint32_t i = first; i < end; i++) {
            if (i == first || keys[i] >> 32 != keys[i - 1] >> 32)
                table.starts[table.edge_count++] = i;
            table.halfedges[i] = (uint32_t)keys[i];
        }
    }
    table.starts[table.edge_count] = buckets[mesh->vertex_count];
    dn_release(context, keys);
    dn_release(context, buckets);
    return table;
}

void dn_edge_table_release(dn_context *context, dn_edge_table *table)
{
    dn_release(context, table->halfedges);
    dn_release(context, table->starts);
}
