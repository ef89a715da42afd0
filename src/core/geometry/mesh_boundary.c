/* Chains boundary half-edges into boundary loops. A cracked surface falls into open components whose
 * boundaries meet. They make one body, which has an inside that none of them has alone. */
#include "core/geometry/mesh_boundary.h"

#include "core/base/union_find.h"
#include "core/geometry/mesh_weld.h"

/* Boundary vertices are welded within a grid cell of this fraction of the mesh's size. */
#define CRACK_WIDTH 1e-4

/* Keeps the cells' walls away from round coordinates. */
#define CELL_OFFSET 0.381966

/* The grids are shifted by a quarter of a cell each, so two points that close share a cell in one of them. */
enum {
    GRIDS = 4
};

/* Welds the two ends of every boundary half-edge, and returns each end's representative. */
static uint32_t *weld_ends(dn_context *context, const dn_mesh *mesh)
{
    size_t end_count = 2 * (size_t)mesh->boundary_halfedge_count;
    double cells_per_metre = 1 / (CRACK_WIDTH * dn_aabb_longest_side(mesh->box));
    double *cells = DN_NEW(context, double, 3 * end_count);
    uint32_t *ends = dn_union_find_create(context, (int)end_count);
    for (int grid = 0; grid < GRIDS; grid++) {
        for (size_t end = 0; end < end_count; end++) {
            uint32_t halfedge = mesh->boundary_halfedges[end / 2];
            vec3 point =
                mesh->vertices[end % 2 ? dn_halfedge_end(mesh, halfedge) : dn_halfedge_start(mesh, halfedge)];
            for (int axis = 0; axis < 3; axis++)
                cells[3 * end + axis] = floor((point.at[axis] - mesh->box.low.at[axis]) * cells_per_metre +
                                              CELL_OFFSET + (double)grid / GRIDS);
        }
        uint32_t *firsts = dn_weld_points(context, cells, end_count);
        for (size_t end = 0; end < end_count; end++)
            dn_union_find_join(ends, (uint32_t)end, firsts[end]);
        dn_release(context, firsts);
    }
    for (size_t end = 0; end < end_count; end++)
        ends[end] = dn_union_find_root(ends, (uint32_t)end);
    dn_release(context, cells);
    return ends;
}

/* Marks the half-edges that coincide with another. */
static bool *find_cracks(dn_context *context, const uint32_t *ends, size_t count)
{
    double *pairs = DN_NEW(context, double, 3 * count);
    for (size_t i = 0; i < count; i++) {
        pairs[3 * i] = dn_min(ends[2 * i], ends[2 * i + 1]);
        pairs[3 * i + 1] = dn_max(ends[2 * i], ends[2 * i + 1]);
    }
    uint32_t *twins = dn_weld_points(context, pairs, count);
    bool *is_crack = DN_NEW(context, bool, count);
    for (size_t i = 0; i < count; i++)
        if (twins[i] != i)
            is_crack[i] = is_crack[twins[i]] = true;
    dn_release(context, twins);
    dn_release(context, pairs);
    return is_crack;
}

/* Returns, for each half-edge, the first of its chain. Cracks and holes are chained separately. */
static uint32_t *chain_halfedges(dn_context *context, const uint32_t *ends, const bool *is_crack,
                                 size_t count)
{
    uint32_t *chains = dn_union_find_create(context, (int)count);
    uint32_t *met = DN_NEW(context, uint32_t, 4 * count); /* 1 + a half-edge, by welded end and kind */
    for (size_t end = 0; end < 2 * count; end++) {
        uint32_t halfedge = (uint32_t)(end / 2),
                 *other = &met[2 * ends[end] + (is_crack && is_crack[halfedge])];
        if (*other > 0)
            dn_union_find_join(chains, halfedge, *other - 1);
        *other = halfedge + 1;
    }
    for (size_t i = 0; i < count; i++)
        chains[i] = dn_union_find_root(chains, (uint32_t)i);
    dn_release(context, met);
    return chains;
}

/* A chain that does not close is one side of a crack that was too wide to weld. */
static void mark_open_chains(dn_context *context, const dn_mesh *mesh, const uint32_t *chains, bool *is_crack)
{
    vec3 *gaps = DN_NEW(context, vec3, mesh->boundary_halfedge_count);
    double *lengths = DN_NEW(context, double, mesh->boundary_halfedge_count);
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t halfedge = mesh->boundary_halfedges[i];
        vec3 along = v3_sub(mesh->vertices[dn_halfedge_end(mesh, halfedge)],
                            mesh->vertices[dn_halfedge_start(mesh, halfedge)]);
        gaps[chains[i]] = v3_add(gaps[chains[i]], along);
        lengths[chains[i]] += v3_length(along);
    }
    for (int i = 0; i < mesh->boundary_halfedge_count; i++)
        is_crack[i] |= v3_length(gaps[chains[i]]) > 0.01 * lengths[chains[i]];
    dn_release(context, lengths);
    dn_release(context, gaps);
}

uint32_t *dn_mesh_find_boundary_loops(dn_context *context, const dn_mesh *mesh)
{
    size_t count = (size_t)mesh->boundary_halfedge_count;
    uint32_t *ends = weld_ends(context, mesh);
    bool *is_crack = find_cracks(context, ends, count);
    uint32_t *chains = chain_halfedges(context, ends, is_crack, count);
    mark_open_chains(context, mesh, chains, is_crack);
    uint32_t *loops = chain_halfedges(context, ends, is_crack, count);
    dn_release(context, chains);
    dn_release(context, is_crack);
    dn_release(context, ends);
    return loops;
}

void dn_mesh_find_bodies(dn_context *context, dn_mesh *mesh)
{
    uint32_t *ends = weld_ends(context, mesh);
    uint32_t *loops = chain_halfedges(context, ends, NULL, (size_t)mesh->boundary_halfedge_count),
             *bodies = dn_union_find_create(context, mesh->component_count);
    for (int i = 0; i < mesh->boundary_halfedge_count; i++)
        dn_union_find_join(bodies, mesh->triangle_components[mesh->boundary_halfedges[i] / 3],
                           mesh->triangle_components[mesh->boundary_halfedges[loops[i]] / 3]);
    for (int component = 0; component < mesh->component_count; component++)
        mesh->components[component].body = (int)dn_union_find_root(bodies, component);
    dn_release(context, bodies);
    dn_release(context, ends);
    dn_release(context, loops);
}
