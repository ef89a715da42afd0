/* Assembles the Hessian and its preconditioner: a sparse factorization over the vertices, bordered by the
 * Schur complement of the obstacles' DOFs. */
#include "sim/film/barrier/preconditioner.h"

#include "core/base/assert.h"

#include <string.h>

/* Each side of a contact between films gets this fraction of its stiffness, as if the other side were fixed.
 */
#define FILM_CONTACT_SCALE 0.2

/* This fraction of a diagonal entry is added to the Schur complement, to cover the factor's rounding. */
#define FACTOR_ROUNDING 5e-7

static void add_plate(const dn_newton_system *system, int triangle)
{
    const dn_bending *bending = &system->films->bending;
    const dn_plate_slots *plate = &system->plates[triangle];
    const dn_plates *group = &bending->plates[triangle / DN_WIDE];
    int lane = triangle % DN_WIDE;
    wide gradients[DN_PLATE_VERTICES][3] = {0}, moments[DN_PLATE_VERTICES][3];
    double damping_steps = 0;
    for (int i = 0; i < 12; i++) {
        int edge = group->edges[i / 4][lane];
        const wide3 *g = &bending->hinges[edge / DN_WIDE].gradients[i % 4];
        gradients[plate->places[i / 4][i % 4]][i / 4] +=
            (wide){g->x[edge % DN_WIDE], g->y[edge % DN_WIDE], g->z[edge % DN_WIDE], 0};
        damping_steps = bending->hinges[edge / DN_WIDE].damping_steps[edge % DN_WIDE];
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
            dn_sparse_add(&system->factor, *slot++, block, 1 + damping_steps);
        }
    }
}

/* The two vertices must be the ends of an edge. */
static int edge_between(const dn_newton_system *system, int a, int b)
{
    int edge = system->first_edges[a < b ? a : b];
    while (system->films->sheet.edges[edge].ends[1] != (a < b ? b : a))
        edge++;
    DN_ASSERT(system->films->sheet.edges[edge].ends[0] == (a < b ? a : b));
    return edge;
}

static void add_curvature_stiffness(const dn_newton_system *system, const dn_film_constraint *constraint)
{
    for (int k = 0; k < (constraint->count == 3 ? 3 : 1); k++) {
        int edge =
            edge_between(system, constraint->vertices[k], constraint->vertices[(k + 1) % constraint->count]);
        for (int i = 0; i < 3; i++)
            system->blocks.of_edges[edge][i] -=
                wide_of(constraint->normal) * (constraint->normal.at[i] * constraint->curvature_stiffness[k] *
                                               constraint->cache->now.normal_force);
    }
}

static void assemble(const dn_newton_system *system, wide (*inertias)[3])
{
    const dn_films *films = system->films;
    memcpy(system->blocks.of_vertices, inertias, (size_t)films->sheet.vertex_count * sizeof *inertias);
    memset(system->blocks.of_edges, 0, (size_t)films->sheet.edge_count * sizeof *system->blocks.of_edges);
    films->kernels->add_membrane_hessian(&films->membrane, films->tensions, system->blocks.of_edges);
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++)
        if (c->has_curvature_stiffness)
            add_curvature_stiffness(system, c);
    films->kernels->balance_blocks(&films->sheet, &system->blocks);
}

static dn_slot slot_between(const dn_newton_system *system, int a, int b)
{
    return system->slots[a == b ? a : system->factor.count + edge_between(system, a, b)];
}

/* A constraint's stiffness is symmetric, so it does not matter whether an edge's block is transposed. */
static void add_constraint(const dn_newton_system *system, const dn_film_constraint *constraint)
{
    double scale = constraint->count > constraint->first_count ? FILM_CONTACT_SCALE : 1;
    for (int a = 0; a < constraint->count; a++)
        for (int b = a < constraint->first_count ? 0 : constraint->first_count; b <= a; b++)
            dn_sparse_add(&system->factor,
                          slot_between(system, constraint->vertices[a], constraint->vertices[b]),
                          constraint->stiffness, scale * constraint->weights[a] * constraint->weights[b]);
}

static void fill_blocks(const dn_newton_system *system)
{
    const dn_sheet *sheet = &system->films->sheet;
    const dn_constraint_set *constraints = &system->films->constraints;
    if (system->plates)
        memset(system->factor.blocks, 0, (size_t)system->factor.block_count * sizeof *system->factor.blocks);
    system->films->kernels->copy_blocks(sheet, &system->blocks, system->bending_proxy_springs, system->slots,
                                        system->factor.blocks);
    for (int i = 0; system->plates && i < sheet->triangle_count; i++)
        add_plate(system, i);
    for (int i = 0; i < constraints->count; i++)
        add_constraint(system, &constraints->items[i]);
}

static void forward_substitute(const dn_newton_system *system, const wide *vector, double *permuted)
{
    for (int i = 0; i < system->factor.count; i++)
        memcpy(permuted + 3 * system->factor.rank[i], &vector[i], 3 * sizeof(double));
    system->sparse_kernels->forward(&system->factor, permuted);
}

static void add_schur_dof(dn_newton_system *system, const dn_obstacle *obstacle, int dof)
{
    dn_schur_complement *schur = &system->schur;
    const dn_dense_kernels *dense = system->films->dense;
    int size = 3 * system->factor.count;
    double *unit = dn_obstacle_dofs(system, system->direction),
           *product = dn_obstacle_dofs(system, system->product);
    memset(system->product, 0, (size_t)system->length * sizeof(wide));
    unit[dof] = 1;
    dn_hessian_add_constraints(system, obstacle, system->direction, system->product);
    unit[dof] = 0;
    if (schur->count == schur->capacity) {
        schur->diagonal[dof] = 1 / product[dof];
        return;
    }
    double *column = schur->columns + (size_t)schur->count * (size_t)size,
           *row = schur->matrix.rows[schur->count];
    schur->dofs[schur->count++] = dof;
    forward_substitute(system, system->product, column);
    dense->multiply(schur->columns, schur->count, size, column, row);
    for (int i = 0; i < schur->count; i++)
        row[i] = product[schur->dofs[i]] - row[i];
    row[schur->count - 1] += FACTOR_ROUNDING * product[dof];
}

/* The rigid DOFs come first, since the films bind them most stiffly. */
static bool factor_schur(dn_newton_system *system)
{
    const dn_films *films = system->films;
    dn_schur_complement *schur = &system->schur;
    schur->count = 0;
    memset(schur->diagonal, 0, (size_t)films->dof_count * sizeof(double));
    memset(system->direction, 0, (size_t)system->length * sizeof(wide));
    for (int are_modes = 0; are_modes < 2; are_modes++)
        for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
            for (int i = are_modes ? DN_RIGID_DOFS : 0;
                 o->is_involved && i < (are_modes ? o->count : DN_RIGID_DOFS); i++)
                if (are_modes || o->motion == DN_MOTION_DYNAMIC)
                    add_schur_dof(system, o, o->offset + i);
    schur->matrix.count = schur->count;
    return films->dense->factor(&schur->matrix);
}

bool dn_preconditioner_factor(dn_newton_system *system, wide (*inertias)[3])
{
    assemble(system, inertias);
    fill_blocks(system);
    return system->sparse_kernels->factor(&system->factor) && factor_schur(system);
}

void dn_preconditioner_apply(const dn_newton_system *system, wide *residual, wide *result)
{
    const dn_schur_complement *schur = &system->schur;
    const dn_dense_kernels *dense = system->films->dense;
    int size = 3 * system->factor.count;
    const double *forces = dn_obstacle_dofs(system, residual);
    double *moves = dn_obstacle_dofs(system, result), *values = schur->values;
    forward_substitute(system, residual, system->permuted);
    for (int i = 0; i < system->films->dof_count; i++)
        moves[i] = schur->diagonal[i] * forces[i];
    dense->multiply(schur->columns, schur->count, size, system->permuted, values);
    for (int i = 0; i < schur->count; i++)
        values[i] -= forces[schur->dofs[i]];
    dense->solve(&schur->matrix, values);
    for (int i = 0; i < schur->count; i++)
        moves[schur->dofs[i]] = -values[i];
    dense->add_transposed(schur->columns, schur->count, size, values, system->permuted);
    system->sparse_kernels->backward(&system->factor, system->permuted);
    for (int i = 0; i < system->factor.count; i++)
        result[i] = wide_of(v3_load(system->permuted + 3 * system->factor.rank[i]));
}
