/* The matrix, and its preconditioner: the vertices' sparse factor, bordered by the obstacles' unknowns. */
#include "sim/film/barrier/preconditioner.h"

#include <string.h>

/* Of the stiffness between two films, each gets this much as if the other were fixed. */
#define FILM_TOUCH_SHARE 0.2

/* Of a stiffness. What is left of it, after the factor has taken its part, may be wrong by this. */
#define FACTOR_ROUNDING 5e-7

static void add_plate(const dn_system *system, int triangle)
{
    const dn_bending *bending = &system->films->bending;
    const dn_plate_slots *plate = &system->plates[triangle];
    const dn_plates *group = &bending->plates[triangle / DN_WIDE];
    int lane = triangle % DN_WIDE;
    wide gradients[DN_PLATE_VERTICES][3] = {0}, moments[DN_PLATE_VERTICES][3];
    double lead = 0;
    for (int i = 0; i < 12; i++) {
        int edge = group->edges[i / 4][lane];
        const wide3 *g = &bending->hinges[edge / DN_WIDE].gradients[i % 4];
        gradients[plate->places[i / 4][i % 4]][i / 4] +=
            (wide){g->x[edge % DN_WIDE], g->y[edge % DN_WIDE], g->z[edge % DN_WIDE], 0};
        lead = bending->hinges[edge / DN_WIDE].lead[edge % DN_WIDE];
    }
    const dn_slot *slot = plate->slots;
    for (int a = 0; a < plate->count; a++) {
        for (int i = 0; i < 3; i++)
            moments[a][i] = gradients[a][0] * group->stiffness[i][0][lane] +
                            gradients[a][1] * group->stiffness[i][1][lane] +
                            gradients[a][2] * group->stiffness[i][2][lane];
        for (int b = 0; b <= a; b++) {
            wide block[3];
            for (int k = 0; k < 3; k++)
                block[k] = moments[a][0] * gradients[b][0][k] + moments[a][1] * gradients[b][1][k] +
                           moments[a][2] * gradients[b][2][k];
            dn_sparse_add(&system->factor, *slot++, block, 1 + lead);
        }
    }
}

/* The vertices are the ends of one. */
static int edge_between(const dn_system *system, int a, int b)
{
    int edge = system->first_edges[a < b ? a : b];
    while (system->films->sheet.edges[edge].ends[1] != (a < b ? b : a))
        edge++;
    return edge;
}

static void add_rocking(const dn_system *system, const dn_film_constraint *touch)
{
    for (int k = 0; k < (touch->count == 3 ? 3 : 1); k++) {
        int edge = edge_between(system, touch->vertices[k], touch->vertices[(k + 1) % touch->count]);
        for (int i = 0; i < 3; i++)
            system->blocks.of_edges[edge][i] -=
                wide_of(touch->normal) *
                (touch->normal.at[i] * touch->rocking[k] * touch->trial->now.pressure);
    }
}

static void assemble(const dn_system *system, wide (*inertias)[3])
{
    const dn_films *films = system->films;
    memcpy(system->blocks.of_vertices, inertias, (size_t)films->sheet.vertex_count * sizeof *inertias);
    memset(system->blocks.of_edges, 0, (size_t)films->sheet.edge_count * sizeof *system->blocks.of_edges);
    films->kernels->add_membrane_stiffness(&films->membrane, films->tensions, system->blocks.of_edges);
    for (const dn_film_constraint *t = films->touches.items; t < films->touches.items + films->touches.count;
         t++)
        if (t->is_rocking)
            add_rocking(system, t);
    films->kernels->balance_blocks(&films->sheet, &system->blocks);
}

static dn_slot slot_between(const dn_system *system, int a, int b)
{
    return system->slots[a == b ? a : system->factor.count + edge_between(system, a, b)];
}

/* A touch's stiffness is symmetric, so it does not matter which way an edge's block is turned. */
static void add_touch(const dn_system *system, const dn_film_constraint *touch)
{
    double share = touch->count > touch->first_count ? FILM_TOUCH_SHARE : 1;
    for (int a = 0; a < touch->count; a++)
        for (int b = a < touch->first_count ? 0 : touch->first_count; b <= a; b++)
            dn_sparse_add(&system->factor, slot_between(system, touch->vertices[a], touch->vertices[b]),
                          touch->stiffness, share * touch->weights[a] * touch->weights[b]);
}

static void fill_blocks(const dn_system *system)
{
    const dn_sheet *sheet = &system->films->sheet;
    const dn_touches *touches = &system->films->touches;
    if (system->plates)
        memset(system->factor.blocks, 0, (size_t)system->factor.block_count * sizeof *system->factor.blocks);
    system->films->kernels->copy_blocks(sheet, &system->blocks, system->stand_ins, system->slots,
                                        system->factor.blocks);
    for (int i = 0; system->plates && i < sheet->triangle_count; i++)
        add_plate(system, i);
    for (int i = 0; i < touches->count; i++)
        add_touch(system, &touches->items[i]);
}

static void divide_forward(const dn_system *system, const wide *vector, double *ranked)
{
    for (int i = 0; i < system->factor.count; i++)
        memcpy(ranked + 3 * system->factor.rank[i], &vector[i], 3 * sizeof(double));
    system->sparse_kernels->forward(&system->factor, ranked);
}

static void add_unknown(dn_system *system, const dn_obstacle *obstacle, int unknown)
{
    dn_schur_complement *border = &system->border;
    const dn_dense_kernels *dense = system->films->dense;
    int size = 3 * system->factor.count;
    double *unit = dn_unknowns_of(system, system->direction), *image = dn_unknowns_of(system, system->image);
    memset(system->image, 0, (size_t)system->length * sizeof(wide));
    unit[unknown] = 1;
    dn_system_add_touches(system, obstacle, system->direction, system->image);
    unit[unknown] = 0;
    if (border->count == border->capacity) {
        border->diagonal[unknown] = 1 / image[unknown];
        return;
    }
    double *column = border->columns + (size_t)border->count * (size_t)size,
           *row = border->matrix.rows[border->count];
    border->unknowns[border->count++] = unknown;
    divide_forward(system, system->image, column);
    dense->multiply(border->columns, border->count, size, column, row);
    for (int i = 0; i < border->count; i++)
        row[i] = image[border->unknowns[i]] - row[i];
    row[border->count - 1] += FACTOR_ROUNDING * image[unknown];
}

/* The rigid unknowns come first, since they are the ones that the films bind most stiffly. */
static bool factor_border(dn_system *system)
{
    const dn_films *films = system->films;
    dn_schur_complement *border = &system->border;
    border->count = 0;
    memset(border->diagonal, 0, (size_t)films->unknown_count * sizeof(double));
    memset(system->direction, 0, (size_t)system->length * sizeof(wide));
    for (int are_modes = 0; are_modes < 2; are_modes++)
        for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
            for (int i = are_modes ? DN_RIGID : 0; o->is_involved && i < (are_modes ? o->count : DN_RIGID);
                 i++)
                if (are_modes || o->motion == DN_MOTION_DYNAMIC)
                    add_unknown(system, o, o->offset + i);
    border->matrix.count = border->count;
    return films->dense->factor(&border->matrix);
}

bool dn_system_prepare(dn_system *system, wide (*inertias)[3])
{
    assemble(system, inertias);
    fill_blocks(system);
    return system->sparse_kernels->factor(&system->factor) && factor_border(system);
}

void dn_system_precondition(const dn_system *system, wide *residual, wide *result)
{
    const dn_schur_complement *border = &system->border;
    const dn_dense_kernels *dense = system->films->dense;
    int size = 3 * system->factor.count;
    const double *forces = dn_unknowns_of(system, residual);
    double *moves = dn_unknowns_of(system, result), *values = border->values;
    divide_forward(system, residual, system->ranked);
    for (int i = 0; i < system->films->unknown_count; i++)
        moves[i] = border->diagonal[i] * forces[i];
    dense->multiply(border->columns, border->count, size, system->ranked, values);
    for (int i = 0; i < border->count; i++)
        values[i] -= forces[border->unknowns[i]];
    dense->solve(&border->matrix, values);
    for (int i = 0; i < border->count; i++)
        moves[border->unknowns[i]] = -values[i];
    dense->add_transposed(border->columns, border->count, size, values, system->ranked);
    system->sparse_kernels->backward(&system->factor, system->ranked);
    for (int i = 0; i < system->factor.count; i++)
        result[i] = wide_of(v3_load(system->ranked + 3 * system->factor.rank[i]));
}
