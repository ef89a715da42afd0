/* Matrix-free products with the Hessian of a Newton step. */
#include "sim/film/barrier/system.h"

#include <string.h>

void dn_hessian_add_constraints(const dn_newton_system *system, const dn_obstacle *only, wide *moves,
                                wide *result)
{
    const dn_films *films = system->films;
    const dn_obstacle *end = films->obstacles + films->obstacle_count;
    double *dofs = dn_obstacle_dofs(system, moves), *forces = dn_obstacle_dofs(system, result);
    dn_films_spread(films, dofs);
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        if (only && c->attachments[0].obstacle != only && c->attachments[1].obstacle != only)
            continue;
        wide move = dn_constraint_relative_move(c, moves);
        dn_constraint_apply_force(c, dn_block_apply(c->stiffness, &move), result);
    }
    for (const dn_obstacle *o = films->obstacles; o < end; o++) {
        if (!o->is_involved)
            continue;
        dn_obstacle_gather(o, films->dense, forces + o->offset);
        dn_obstacle_add_hessian_product(o, films->step, dofs, forces);
    }
}

double dn_largest_move(const dn_newton_system *system, wide *moves)
{
    const dn_films *films = system->films;
    double largest = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++)
        largest = dn_max(dn_max(fabs(moves[i][0]), fabs(moves[i][1])), dn_max(fabs(moves[i][2]), largest));
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        const double *own = dn_obstacle_dofs(system, moves) + o->offset;
        if (o->is_involved)
            largest = dn_max(largest, v3_length(v3_load(own)) + v3_length(v3_load(own + 3)) *
                                                                    dn_aabb_longest_side(o->shape->box) / 2);
    }
    return largest;
}

void dn_hessian_multiply(const dn_newton_system *system, wide *moves, wide *result)
{
    const dn_films *films = system->films;
    memset(dn_obstacle_dofs(system, result), 0, (size_t)films->dof_count * sizeof(double));
    films->kernels->multiply_blocks(&films->sheet, &system->blocks, moves, result);
    films->kernels->multiply_bending_hessian(&films->bending, moves, result);
    dn_hessian_add_constraints(system, NULL, moves, result);
}
