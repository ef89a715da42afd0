/* Colours the vertices and the edges for SIMD sweeps, and lists what each vertex is part of. */
#include "sim/film/vbd/plan.h"

#include "core/base/assert.h"

#include <string.h>

#define HARD_CAPS 0.5 /* at this fraction of the strain cap, a membrane is twice as stiff as a slack one */

/* A membrane is softened to no less than this times D over a triangle's area. If it were softer, a curved
 * mesh of small cells would crumple to ease its bending, which already limits the rate of convergence. */
#define CELL_BENDING 10.0

enum {
    LINK_WINDOW = 64 /* how far ahead an edge is sought to fill a group */
};

static bool is_hinge(const dn_sheet *sheet, int edge)
{
    return sheet->edges[edge].sides[1] >= 0;
}

static int hinge_vertex(const dn_bending *bending, int edge, int place)
{
    return bending->hinges[edge / DN_WIDE].vertices[place][edge % DN_WIDE];
}

/* `first` has each vertex's count. Leaves it at the end of each one's items, for filling backward. */
static void sum_counts(int *first, int count)
{
    for (int i = 0; i < count; i++)
        first[i + 1] += first[i];
}

static dn_vertex_adjacency list_hinges(dn_context *context, dn_pool *pool, const dn_films *films)
{
    const dn_sheet *sheet = &films->sheet;
    dn_vertex_adjacency uses = {DN_POOL_NEW(context, pool, int, sheet->vertex_count + 1),
                                DN_POOL_NEW(context, pool, int, 4 * sheet->edge_count)};
    for (int use = 0; use < 4 * sheet->edge_count; use++)
        uses.first[hinge_vertex(&films->bending, use / 4, use % 4)] += is_hinge(sheet, use / 4);
    sum_counts(uses.first, sheet->vertex_count);
    for (int use = 0; use < 4 * sheet->edge_count; use++)
        if (is_hinge(sheet, use / 4))
            uses.items[--uses.first[hinge_vertex(&films->bending, use / 4, use % 4)]] = use;
    return uses;
}

void dn_vbd_list_constraints(dn_vbd *vbd)
{
    const dn_constraint_set *constraints = &vbd->films->constraints;
    int count = vbd->films->sheet.vertex_count, *first = vbd->constraints.first;
    memset(first, 0, (size_t)(count + 1) * sizeof *first);
    vbd->coupled_count = 0;
    for (int i = 0; i < constraints->count; i++) {
        const dn_film_constraint *constraint = &constraints->items[i];
        for (int k = 0; k < constraint->count; k++)
            first[constraint->vertices[k]]++;
        if (dn_attachment_has_dofs(&constraint->attachments[0]) ||
            dn_attachment_has_dofs(&constraint->attachments[1]))
            vbd->coupled[vbd->coupled_count++] = i;
    }
    sum_counts(first, count);
    for (int i = 0; i < constraints->count; i++)
        for (int k = 0; k < constraints->items[i].count; k++)
            vbd->constraints.items[--first[constraints->items[i].vertices[k]]] = 4 * i + k;
}

/* Colours the graph greedily, in the vertices' order. Bending couples all vertices within two edges of each
 * other. */
static int *colour_vertices(dn_context *context, const dn_vbd *vbd, int *colour_count)
{
    const dn_sheet *sheet = &vbd->films->sheet;
    int *colours = DN_NEW(context, int, sheet->vertex_count),
        *taken = DN_NEW(context, int, sheet->vertex_count + 2);
    *colour_count = 0;
    for (int vertex = 0; vertex < sheet->vertex_count; vertex++) {
        for (int i = 3 * sheet->first_fans[vertex]; i < 3 * sheet->first_fans[vertex + 1]; i++) {
            int near = sheet->triangles[sheet->fans[i / 3]][i % 3];
            for (int k = 3 * sheet->first_fans[near]; k < 3 * sheet->first_fans[near + 1]; k++)
                taken[colours[sheet->triangles[sheet->fans[k / 3]][k % 3]]] = vertex + 1;
        }
        for (colours[vertex] = 1; taken[colours[vertex]] == vertex + 1;)
            colours[vertex]++;
        *colour_count = (int)dn_max(*colour_count, colours[vertex]);
        dn_poll(context);
    }
    dn_release(context, taken);
    return colours;
}

static int fan_size(const dn_sheet *sheet, int vertex)
{
    return sheet->first_fans[vertex + 1] - sheet->first_fans[vertex];
}

static void group_vertices(dn_context *context, dn_pool *pool, dn_vbd *vbd)
{
    const dn_sheet *sheet = &vbd->films->sheet;
    int colour_count, *colours = colour_vertices(context, vbd, &colour_count), fans = 0;
    vbd->groups = DN_POOL_NEW(context, pool, dn_vbd_group, sheet->vertex_count / DN_WIDE + colour_count);
    for (int colour = 1; colour <= colour_count; colour++) {
        dn_vbd_group *group = NULL;
        for (int vertex = 0; vertex < sheet->vertex_count; vertex++) {
            if (colours[vertex] != colour)
                continue;
            if (!group || group->count == DN_WIDE) {
                DN_ASSERT(vbd->group_count < sheet->vertex_count / DN_WIDE + colour_count);
                group = &vbd->groups[vbd->group_count++];
                group->first_fan = fans;
            }
            for (int lane = group->count++; lane < DN_WIDE; lane++)
                group->vertices[lane] = vertex;
            fans = group->end_fan = (int)dn_max(fans, group->first_fan + fan_size(sheet, vertex));
        }
    }
    vbd->fans = (dn_membrane){DN_POOL_NEW(context, pool, dn_membrane_elements, fans), fans};
    vbd->softenings = DN_POOL_NEW(context, pool, dn_softening, fans);
    dn_release(context, colours);
}

static void build_fans(const dn_vbd *vbd, const dn_vbd_group *group, int lane)
{
    const dn_sheet *sheet = &vbd->films->sheet;
    int vertex = group->vertices[lane];
    const dn_film *film = dn_film_of(sheet, vertex);
    for (int fan = group->first_fan; fan < group->end_fan; fan++) {
        bool is_spare = fan - group->first_fan >= fan_size(sheet, vertex);
        int triangle = sheet->fans[sheet->first_fans[vertex] + (is_spare ? 0 : fan - group->first_fan)];
        const int *given = sheet->triangles[triangle];
        int own = given[1] == vertex ? 1 : given[2] == vertex ? 2 : 0;
        dn_membrane_set_element(&vbd->fans.groups[fan], lane, sheet, triangle,
                                (const int[]){vertex, given[(own + 1) % 3], given[(own + 2) % 3]});
        vbd->softenings[fan].inertia[lane] = film->mass / film->vertex_count / film->stretching;
        vbd->softenings[fan].bending[lane] =
            CELL_BENDING * film->bending / (film->stretching * dn_rest_area(sheet, triangle));
        vbd->softenings[fan].hardening[lane] = 1 / (HARD_CAPS * film->def.strain_cap);
        if (is_spare)
            vbd->fans.groups[fan].area[lane] = 0;
    }
}

static bool shares_an_end(const dn_edge_group *links, int count, const dn_edge *edge)
{
    for (int i = 0; i < 2 * count; i++)
        if (links->ends[i % 2][i / 2] == edge->ends[0] || links->ends[i % 2][i / 2] == edge->ends[1])
            return true;
    return false;
}

static void group_edges(dn_context *context, dn_pool *pool, dn_vbd *vbd)
{
    const dn_sheet *sheet = &vbd->films->sheet;
    bool *are_taken = DN_NEW(context, bool, sheet->edge_count);
    DN_LIST(dn_edge_group) all = {0};
    for (int first = 0; first < sheet->edge_count; first++) {
        if (are_taken[first])
            continue;
        dn_edge_group links = {.longest2 = wide_all(INFINITY)};
        for (int i = first, count = 0; i < sheet->edge_count && i < first + LINK_WINDOW && count < DN_WIDE;
             i++) {
            const dn_edge *edge = &sheet->edges[i];
            if (are_taken[i] || shares_an_end(&links, count, edge))
                continue;
            links.longest2[count] =
                pow(dn_rest_length(sheet, i) * (1 + dn_film_of(sheet, edge->ends[0])->def.strain_cap), 2);
            for (int lane = count++; lane < DN_WIDE; lane++) {
                links.ends[0][lane] = edge->ends[0];
                links.ends[1][lane] = edge->ends[1];
            }
            are_taken[i] = true;
        }
        DN_PUSH(context, all, links);
    }
    vbd->links = dn_pool_adopt(context, pool, all.items);
    vbd->link_count = all.count;
    dn_release(context, are_taken);
}

static dn_hinge_row row_of(const dn_films *films, int edge)
{
    dn_hinge_row row = {.edges = {edge, edge, edge, edge, edge}};
    for (int wing = 0; wing < 2 && is_hinge(&films->sheet, edge); wing++) {
        int side = films->sheet.edges[edge].sides[wing], lane = side / 3 % DN_WIDE;
        const dn_plates *plates = &films->bending.plates[side / 3 / DN_WIDE];
        row.stiffness[0] += plates->stiffness[side % 3][side % 3][lane];
        for (int k = 1; k < 3; k++) {
            row.edges[2 * wing + k] = plates->edges[(side + k) % 3][lane];
            row.stiffness[2 * wing + k] = plates->stiffness[side % 3][(side + k) % 3][lane];
        }
    }
    return row;
}

void dn_vbd_find_bending(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    wide *gradients = vbd->hinge_scratch; /* zero but for the present vertex's hinges */
    for (int edge = 0; edge < films->sheet.edge_count; edge++)
        vbd->rows[edge] = row_of(films, edge);
    for (int vertex = 0; vertex < films->sheet.vertex_count; vertex++) {
        const int *first = vbd->hinges.items + vbd->hinges.first[vertex],
                  *end = vbd->hinges.items + vbd->hinges.first[vertex + 1];
        memcpy(vbd->blocks[vertex], vbd->inertias[vertex], sizeof vbd->blocks[vertex]);
        for (const int *use = first; use < end; use++)
            gradients[*use / 4] += vbd->gradients[*use];
        for (const int *use = first; use < end; use++) {
            const dn_hinge_row *row = &vbd->rows[*use / 4];
            wide moment = wide_all(0), own = vbd->gradients[*use];
            for (int k = 0; k < DN_HINGE_PARTNERS; k++)
                moment += gradients[row->edges[k]] * (row->stiffness[k] * vbd->damping_scales[vertex]);
            for (int k = 0; k < 3; k++)
                vbd->blocks[vertex][k] += moment * own[k];
        }
        for (const int *use = first; use < end; use++)
            gradients[*use / 4] = wide_all(0);
    }
}

void dn_vbd_plan(dn_context *context, dn_pool *pool, dn_vbd *vbd)
{
    vbd->hinges = list_hinges(context, pool, vbd->films);
    group_vertices(context, pool, vbd);
    for (int i = 0; i < DN_WIDE * vbd->group_count; i++)
        build_fans(vbd, &vbd->groups[i / DN_WIDE], i % DN_WIDE);
    group_edges(context, pool, vbd);
}
