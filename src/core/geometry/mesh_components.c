/* Joins triangles into components. An edge with two triangles joins them. Where more meet, they are paired
 * first within a patch, then within a part, then in the order of the file, which lists one solid after
 * another. Any pairing of opposed sides leaves closed surfaces closed, so no geometry is needed. */
#include "core/geometry/mesh_components.h"

#include "core/geometry/mesh_edges.h"

#include <stdlib.h>

/* A triangle's link towards the first triangle of its component, and whether the two are wound apart. */
typedef struct winding_link {
    uint32_t parent : 31;
    uint32_t opposed : 1;
} winding_link;

typedef struct branch {
    uint32_t group, patch, side;
} branch;

typedef struct finder {
    dn_context *context;
    dn_mesh *mesh;
    winding_link *links;
    DN_LIST(uint32_t) rim_sides;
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
    return dn_side_start(mesh, a) == dn_side_start(mesh, b);
}

static void join_sides(finder *f, uint32_t a, uint32_t b)
{
    winding_link first = find_root(f->links, a / 3), second = find_root(f->links, b / 3);
    unsigned opposed = first.opposed ^ second.opposed ^ same_direction(f->mesh, a, b);
    if (first.parent < second.parent) {
        f->links[second.parent] = (winding_link){first.parent, opposed};
    } else if (second.parent < first.parent) {
        f->links[first.parent] = (winding_link){second.parent, opposed};
    } else if (opposed) { /* a one-sided surface is cut here */
        DN_PUSH(f->context, f->rim_sides, a);
        DN_PUSH(f->context, f->rim_sides, b);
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
    return (a->side > b->side) - (a->side < b->side);
}

/* Pairs an even number of branches as brackets are paired, and then whatever is left. */
static void pair_branches(finder *f, branch *branches, int count)
{
    int waiting = 0;
    for (int i = 0; i < count; i++) {
        if (waiting > 0 && !same_direction(f->mesh, branches[waiting - 1].side, branches[i].side))
            join_sides(f, branches[--waiting].side, branches[i].side);
        else
            branches[waiting++] = branches[i];
    }
    for (int i = 0; i + 1 < waiting; i += 2)
        join_sides(f, branches[i].side, branches[i + 1].side);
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

static void pair_junction(finder *f, branch *branches, int count, const double *patch_areas)
{
    count = pair_even_groups(f, branches, count);
    for (int i = 0; i < count; i++)
        branches[i].group = f->mesh->triangle_parts[branches[i].side / 3];
    count = pair_even_groups(f, branches, count);
    if (count % 2 == 1) { /* the smallest patch is taken for a fin or a dividing wall */
        int smallest = 0;
        for (int i = 1; i < count; i++)
            if (patch_areas[branches[i].patch] <= patch_areas[branches[smallest].patch])
                smallest = i;
        DN_PUSH(f->context, f->rim_sides, branches[smallest].side);
        branches[smallest] = branches[--count];
    }
    for (int i = 0; i < count; i++)
        branches[i].group = 0;
    pair_even_groups(f, branches, count);
}

static void pair_junctions(finder *f, const dn_edge_table *edges, uint32_t most_sides)
{
    uint32_t *patches = DN_NEW(f->context, uint32_t, f->mesh->triangle_count);
    double *patch_areas = DN_NEW(f->context, double, f->mesh->triangle_count);
    for (int t = 0; t < f->mesh->triangle_count; t++) {
        patches[t] = find_root(f->links, t).parent;
        patch_areas[patches[t]] += doubled_area(f->mesh, t);
    }
    branch *branches = DN_NEW(f->context, branch, most_sides);
    for (int edge = 0; edge < edges->edge_count; edge++) {
        const uint32_t *sides = edges->sides + edges->starts[edge];
        int count = (int)(edges->starts[edge + 1] - edges->starts[edge]);
        if (count <= 2)
            continue;
        for (int i = 0; i < count; i++)
            branches[i] = (branch){patches[sides[i] / 3], patches[sides[i] / 3], sides[i]};
        pair_junction(f, branches, count, patch_areas);
    }
    dn_release(f->context, branches);
    dn_release(f->context, patch_areas);
    dn_release(f->context, patches);
}

static void join_across_edges(finder *f)
{
    dn_edge_table edges = dn_edge_table_build(f->context, f->mesh, NULL);
    uint32_t most_sides = 0;
    f->mesh->open_edges = 0;
    for (int edge = 0; edge < edges.edge_count; edge++) {
        const uint32_t *sides = edges.sides + edges.starts[edge];
        uint32_t count = edges.starts[edge + 1] - edges.starts[edge];
        if (count == 1) {
            DN_PUSH(f->context, f->rim_sides, sides[0]);
            f->mesh->open_edges++;
        } else if (count == 2) {
            join_sides(f, sides[0], sides[1]);
        } else if (count > most_sides) {
            most_sides = count;
        }
    }
    if (most_sides > 0)
        pair_junctions(f, &edges, most_sides);
    dn_edge_table_release(f->context, &edges);
}

static void follow_most_area(dn_context *context, const dn_mesh *mesh, bool *turned)
{
    double *votes = DN_NEW(context, double, mesh->component_count);
    for (int t = 0; t < mesh->triangle_count; t++)
        votes[mesh->triangle_components[t]] += turned[t] ? -doubled_area(mesh, t) : doubled_area(mesh, t);
    for (int t = 0; t < mesh->triangle_count; t++)
        turned[t] ^= votes[mesh->triangle_components[t]] < 0;
    dn_release(context, votes);
}

bool *dn_mesh_find_components(dn_context *context, dn_mesh *mesh)
{
    finder f = {
        .context = context, .mesh = mesh, .links = DN_NEW(context, winding_link, mesh->triangle_count)};
    for (int t = 0; t < mesh->triangle_count; t++)
        f.links[t] = (winding_link){(uint32_t)t, 0};
    join_across_edges(&f);
    mesh->rim_sides = f.rim_sides.items;
    mesh->rim_side_count = f.rim_sides.count;

    bool *turned = DN_NEW(context, bool, mesh->triangle_count), any_turned = false;
    mesh->triangle_components = DN_NEW(context, uint32_t, mesh->triangle_count);
    mesh->component_count = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        winding_link root = find_root(f.links, t);
        mesh->triangle_components[t] =
            root.parent == t ? (uint32_t)mesh->component_count++ : mesh->triangle_components[root.parent];
        turned[t] = root.opposed;
        any_turned |= turned[t];
    }
    dn_release(context, f.links);

    mesh->components = DN_NEW(context, dn_component, mesh->component_count);
    for (int component = 0; component < mesh->component_count; component++)
        mesh->components[component] = (dn_component){.closed = true, .body = component};
    for (int i = 0; i < mesh->rim_side_count; i++)
        mesh->components[mesh->triangle_components[mesh->rim_sides[i] / 3]].closed = false;
    if (any_turned)
        follow_most_area(context, mesh, turned);
    return turned;
}
