/* Chooses the sparsity pattern of the preconditioner, and finds each block's place in it. */
#include "sim/film/barrier/system_plan.h"

enum {
    MAX_SCHUR_DOFS = 72 /* a carton and two bodies */
};

/* These are ratios of a hinge's stiffness to a vertex's inertia. Beyond both, a wider factor is cheaper than
 * more iterations. */
#define STIFF_BENDING 40.0
#define STIFF_BENDING_PER_VERTEX 0.05

#define PROXY_SCALE 0.6 /* since a vertex has six edges, and the estimate is for four */

/* Returns the inertia of an edge's two wings, and sets their bending stiffness. Both are in N/m. */
static double inertia_at(const dn_sheet *sheet, int edge, double step, double *bending)
{
    const dn_edge *e = &sheet->edges[edge];
    const dn_film *film = dn_film_of(sheet, e->ends[0]);
    double area = dn_rest_area(sheet, e->sides[0] / 3) + dn_rest_area(sheet, e->sides[e->sides[1] >= 0] / 3),
           ratio = dn_rest_length(sheet, edge) / area;
    *bending = film->bending * (1 + film->def.damping / step) * ratio * ratio;
    return area * film->def.density * film->def.thickness / (step * step);
}

/* The spring balances two errors: with the inertia, it underestimates the bending of the shortest waves by as
 * much as it overestimates that of any other. */
void dn_set_bending_proxy(dn_newton_system *system, double step)
{
    const dn_sheet *sheet = &system->films->sheet;
    for (int i = 0; system->bending_proxy_springs && system->proxy_step != step && i < sheet->edge_count;
         i++) {
        double bending = 0, inertia = inertia_at(sheet, i, step, &bending);
        system->bending_proxy_springs[i] =
            PROXY_SCALE * sqrt(2 * sqrt(inertia * bending) * (8 * bending + inertia / 8));
    }
    system->proxy_step = step;
}

static bool is_bending_stiff(const dn_sheet *sheet, double step)
{
    int stiff = 0;
    for (int i = 0; i < sheet->edge_count; i++) {
        double bending = 0, inertia = inertia_at(sheet, i, step, &bending);
        stiff += bending > dn_max(STIFF_BENDING, STIFF_BENDING_PER_VERTEX * sheet->vertex_count) * inertia;
    }
    return stiff > 0;
}

static void list_plate(const dn_films *films, int triangle, dn_plate_slots *plate, int *vertices)
{
    plate->count = 0;
    for (int i = 0; i < 12; i++) {
        int edge = films->sheet.sides[triangle][i / 4], place = 0;
        const int *sides = films->sheet.edges[edge].sides;
        /* The hinge of a seam may be between two other triangles. It has no stiffness in this one. */
        int vertex = sides[0] / 3 == triangle || (sides[1] >= 0 && sides[1] / 3 == triangle)
                         ? films->bending.hinges[edge / DN_WIDE].vertices[i % 4][edge % DN_WIDE]
                         : films->sheet.triangles[triangle][0];
        while (place < plate->count && vertices[place] != vertex)
            place++;
        vertices[place] = vertex;
        plate->count += place == plate->count;
        plate->places[i / 4][i % 4] = (signed char)place;
    }
}

static void link(dn_context *context, dn_links *links, int a, int b)
{
    DN_PUSH(context, *links, a);
    DN_PUSH(context, *links, b);
}

/* The films are laid side by side, so that nested dissection separates them first. */
static dn_sparse symbolic_factor(dn_context *context, dn_pool *pool, const dn_newton_system *system)
{
    const dn_sheet *sheet = &system->films->sheet;
    vec3 *places = DN_NEW(context, vec3, sheet->vertex_count);
    double taken = 0;
    for (const dn_film *film = sheet->films; film < sheet->films + sheet->film_count; film++) {
        dn_aabb box = dn_aabb_of(sheet->rest + film->first_vertex, film->vertex_count);
        for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
            places[i] = v3_add(v3_sub(sheet->rest[i], box.low), v3(taken, 0, 0));
        taken += 2 * dn_aabb_longest_side(box);
    }
    dn_links links = {0};
    for (int i = 0; i < sheet->edge_count; i++)
        link(context, &links, sheet->edges[i].ends[0], sheet->edges[i].ends[1]);
    for (int i = 0; system->plates && i < sheet->triangle_count; i++) {
        int vertices[DN_PLATE_VERTICES];
        list_plate(system->films, i, &system->plates[i], vertices);
        for (int a = 0; a < system->plates[i].count; a++)
            for (int b = 0; b < a; b++)
                link(context, &links, vertices[a], vertices[b]);
    }
    return dn_sparse_plan(context, pool, places, sheet->vertex_count, &links);
}

static void find_slots(dn_context *context, dn_pool *pool, dn_newton_system *system)
{
    const dn_sheet *sheet = &system->films->sheet;
    system->slots = DN_POOL_NEW(context, pool, dn_slot, sheet->vertex_count + sheet->edge_count);
    system->first_edges = DN_POOL_NEW(context, pool, int, sheet->vertex_count);
    for (int i = 0; i < sheet->vertex_count; i++)
        system->slots[i] = dn_sparse_slot(&system->factor, i, i);
    for (int i = sheet->edge_count - 1; i >= 0; i--) {
        system->slots[sheet->vertex_count + i] =
            dn_sparse_slot(&system->factor, sheet->edges[i].ends[0], sheet->edges[i].ends[1]);
        system->first_edges[sheet->edges[i].ends[0]] = i;
    }
    for (int i = 0; system->plates && i < sheet->triangle_count; i++) {
        int vertices[DN_PLATE_VERTICES];
        list_plate(system->films, i, &system->plates[i], vertices);
        for (int a = 0, next = 0; a < system->plates[i].count; a++)
            for (int b = 0; b <= a; b++)
                system->plates[i].slots[next++] = dn_sparse_slot(&system->factor, vertices[a], vertices[b]);
    }
}

static dn_schur_complement allocate_schur(dn_context *context, dn_pool *pool, const dn_films *films)
{
    size_t capacity = (size_t)dn_min(films->dof_count, MAX_SCHUR_DOFS);
    dn_schur_complement schur = {
        0,
        (int)capacity,
        DN_POOL_NEW(context, pool, int, capacity),
        DN_POOL_NEW(context, pool, double, 3 * capacity * (size_t)films->sheet.vertex_count),
        DN_POOL_NEW(context, pool, double, capacity *(capacity + 1)),
        {0, DN_POOL_NEW(context, pool, int, capacity), DN_POOL_NEW(context, pool, double *, capacity)},
        DN_POOL_NEW(context, pool, double, films->dof_count)};
    for (size_t i = 0; i < capacity; i++)
        schur.matrix.rows[i] = schur.values + (i + 1) * capacity;
    return schur;
}

void dn_newton_system_build(dn_context *context, dn_pool *pool, dn_newton_system *system, dn_films *films,
                            double step)
{
    const dn_sheet *sheet = &films->sheet;
    *system =
        (dn_newton_system){.films = films,
                           .sparse_kernels = dn_sparse_best(),
                           .length = sheet->vertex_count + dn_wide_groups(films->dof_count),
                           .blocks = {(wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * sheet->vertex_count),
                                      (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * sheet->edge_count)},
                           .schur = allocate_schur(context, pool, films),
                           .permuted = DN_POOL_NEW(context, pool, double, 3 * sheet->vertex_count)};
    if (is_bending_stiff(sheet, step))
        system->plates = DN_POOL_NEW(context, pool, dn_plate_slots, sheet->triangle_count);
    else
        system->bending_proxy_springs = DN_POOL_NEW(context, pool, double, sheet->edge_count);
    system->factor = symbolic_factor(context, pool, system);
    find_slots(context, pool, system);
    system->residual = DN_POOL_NEW(context, pool, wide, 4 * system->length);
    system->direction = system->residual + system->length;
    system->product = system->direction + system->length;
    system->preconditioned = system->product + system->length;
}
