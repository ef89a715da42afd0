/* Finds connected components by union-find with orientation parity. A manifold edge joins its two
 * triangles. At a non-manifold edge, half-edges are paired first within a manifold patch, then within a
 * part, then in the order of the file, which lists one solid after another. Any pairing of opposed
 * half-edges leaves closed surfaces closed, so no geometry is needed. */
#include "core/geometry/mesh_components.h"

#include "core/base/assert.h"
#include "core/geometry/mesh_edges.h"

#include <stdlib.h>

/* A triangle's union-find parent, and whether the two have opposite winding orders. */
typedef struct winding_link {
    uint32_t parent : 31;
    uint32_t opposed : 1;
} winding_link;

typedef struct branch {
    uint32_t group, patch, halfedge;
} branch;

typedef struct finder {
    dn_context *context;
    dn_mesh *mesh;
    winding_link *links;
    DN_LIST(uint32_t) boundary_halfedges;
} finder;

static winding_link find_root(winding_link *links, uint32_t triangle)
{
    unsigned opposed = 0;
    while (links[triangle].parent != triangle) {
        winding_link up = links[links[triangle].parent];
        links[triangle] = (winding_link){up.parent, links[triangle].opposed ^ up.opposed};
        opposed ^= links[triangle].opposed;
        triangle = up.parent;
    }
    return (winding_link){triangle, opposed};
}

static bool same_direction(const dn_mesh *mesh, uint32_t a, uint32_t b)
{
    return dn_halfedge_start(mesh, a) == dn_halfedge_start(mesh, b);
}

static void join_halfedges(finder *f, uint32_t a, uint32_t b)
{
    winding_link first = find_root(f->links, a / 3), second = find_root(f->links, b / 3);
    unsigned opposed = first.opposed ^ second.opposed ^ same_direction(f->mesh, a, b);
    if (first.parent < second.parent) {
        f->links[second.parent] = (winding_link){first.parent, opposed};
    } else if (second.parent < first.parent) {
        f->links[first.parent] = (winding_link){second.parent, opposed};
    } else if (opposed) { /* a non-orientable surface is cut here */
        DN_PUSH(f->context, f->boundary_halfedges, a);
        DN_PUSH(f->context, f->boundary_halfedges, b);
    }
}

static double doubled_area(const dn_mesh *mesh, int t)
{
    return v3_length(dn_mesh_area_normal(mesh, t));
}

static int compare_branches(const void *left, const void *right)
{
    const branch *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->patch != b->patch)
        return a->patch < b->patch ? -1 : 1;
    return (a->halfedge > b->halfedge) - (a->halfedge < b->halfedge);
}

/* Pairs an even number of branches as brackets are paired, and then whatever is left. */
static void pair_branches(finder *f, branch *branches, int count)
{
    DN_ASSERT(count % 2 == 0);
    int waiting = 0;
    for (int i = 0; i < count; i++) {
        if (waiting > 0 && !same_direction(f->mesh, branches[waiting - 1].halfedge, branches[i].halfedge))
            join_halfedges(f, branches[--waiting].halfedge, branches[i].halfedge);
        else
            branches[waiting++] = branches[i];
    }
    for (int i = 0; i + 1 < waiting; i += 2)
        join_halfedges(f, branches[i].halfedge, branches[i + 1].halfedge);
}

/* Pairs the groups that have an even number of branches. Returns how many branches are left. */
static int pair_even_groups(finder *f, branch *branches, int count)
{
    qsort(branches, (size_t)count, sizeof *branches, compare_branches);
    int left = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && branches[end].group == branches[first].group)
            end++;
        if ((end - first) % 2 == 0)
            pair_branches(f, branches + first, end - first);
        else
            for (int i = first; i < end; i++)
                branches[left++] = branches[i];
    }
    return left;
}

static void pair_non_manifold_edge(finder *f, branch *branches, int count, const double *patch_areas)
{
    count = pair_even_groups(f, branches, count);
    for (int i = 0; i < count; i++)
        branches[i].group = f->mesh->triangle_parts[branches[i].halfedge / 3];
    count = pair_even_groups(f, branches, count);
    if (count % 2 == 1) { /* the smallest patch is taken for a fin or a dividing wall */
        int smallest = 0;
        for (int i = 1; i < count; i++)
            if (patch_areas[branches[i].patch] <= patch_areas[branches[smallest].patch])
                smallest = i;
        DN_PUSH(f->context, f->boundary_halfedges, branches[smallest].halfedge);
        branches[smallest] = branches[--count];
    }
    for (int i = 0; i < count; i++)
        branches[i].group = 0;
    pair_even_groups(f, branches, count);
}

static void pair_non_manifold_edges(finder *f, const dn_edge_table *edges, uint32_t max_valence)
{
    uint32_t *patches = DN_NEW(f->context, uint32_t, f->mesh->triangle_count);
    double *patch_areas = DN_NEW(f->context, double, f->mesh->triangle_count);
    for (int t = 0; t < f->mesh->triangle_count; t++) {
        patches[t] = find_root(f->links, t).parent;
        patch_areas[patches[t]] += doubled_area(f->mesh, t);
    }
    branch *branches = DN_NEW(f->context, branch, max_valence);
    for (int edge = 0; edge < edges->edge_count; edge++) {
        const uint32_t *halfedges = edges->halfedges + edges->starts[edge];
        int count = (int)(edges->starts[edge + 1] - edges->starts[edge]);
        if (count <= 2)
            continue;
        for (int i = 0; i < count; i++)
            branches[i] = (branch){patches[halfedges[i] / 3], patches[halfedges[i] / 3], halfedges[i]};
        pair_non_manifold_edge(f, branches, count, patch_areas);
    }
    dn_release(f->context, branches);
    dn_release(f->context, patch_areas);
    dn_release(f->context, patches);
}

static void join_across_edges(finder *f)
{
    dn_edge_table edges = dn_edge_table_build(f->context, f->mesh, NULL);
    uint32_t max_valence = 0;
    f->mesh->open_edges = 0;
    for (int edge = 0; edge < edges.edge_count; edge++) {
        const uint32_t *halfedges = edges.halfedges + edges.starts[edge];
        uint32_t count = edges.starts[edge + 1] - edges.starts[edge];
        if (count == 1) {
            DN_PUSH(f->context, f->boundary_halfedges, halfedges[0]);
            f->mesh->open_edges++;
        } else if (count == 2) {
            join_halfedges(f, halfedges[0], halfedges[1]);
        } else if (count > max_valence) {
            max_valence = count;
        }
    }
    if (max_valence > 0)
        pair_non_manifold_edges(f, &edges, max_valence);
    dn_edge_table_release(f->context, &edges);
}

static void orient_by_majority(dn_context *context, const dn_mesh *mesh, bool *flipped)
{
    double *votes = DN_NEW(context, double, mesh->component_count);
    for (int t = 0; t < mesh->triangle_count; t++)
        votes[mesh->triangle_components[t]] += flipped[t] ? -doubled_area(mesh, t) : doubled_area(mesh, t);
    for (int t = 0; t < mesh->triangle_count; t++)
        flipped[t] ^= votes[mesh->triangle_components[t]] < 0;
    dn_release(context, votes);
}

bool *dn_mesh_find_components(dn_context *context, dn_mesh *mesh)
{
    finder f = {
        .context = context, .mesh = mesh, .links = DN_NEW(context, winding_link, mesh->triangle_count)};
    for (int t = 0; t < mesh->triangle_count; t++)
        f.links[t] = (winding_link){(uint32_t)t, 0};
    join_across_edges(&f);
    mesh->boundary_halfedges = f.boundary_halfedges.items;
    mesh->boundary_halfedge_count = f.boundary_halfedges.count;

    bool *flipped = DN_NEW(context, bool, mesh->triangle_count), any_flipped = false;
    mesh->triangle_components = DN_NEW(context, uint32_t, mesh->triangle_count);
    mesh->component_count = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        winding_link root = find_root(f.links, t);
        mesh->triangle_components[t] =
            root.parent == t ? (uint32_t)mesh->component_count++ : mesh->triangle_components[root.parent];
        flipped[t] = root.opposed;
        any_flipped |= flipped[t];
    }
    dn_release(context, f.links);

    mesh->components = DN_NEW(context, dn_component, mesh->component_count);
    for (int component = 0; component < mesh->component_count; component++)
        mesh->components[component] = (dn_component){.closed = true, .body = component};
    for (int i = 0; i < mesh->boundary_halfedge_count; i++)
        mesh->components[mesh->triangle_components[mesh->boundary_halfedges[i] / 3]].closed = false;
    if (any_flipped)
        orient_by_majority(context, mesh, flipped);
    return flipped;
}
