#include "sim/film/barrier/system.h"

#include <string.h>

void dn_system_add_touches(const dn_system *system, const dn_obstacle *only, wide *moves, wide *result)
{
    const dn_films *films = system->films;
    const dn_obstacle *end = films->obstacles + films->obstacle_count;
    double *unknowns = dn_unknowns_of(system, moves), *forces = dn_unknowns_of(system, result);
    for (const dn_obstacle *o = films->obstacles; o < end; o++)
        if (o->is_involved)
            dn_obstacle_spread(o, films->dense, unknowns);
    for (const dn_film_constraint *t = films->touches.items; t < films->touches.items + films->touches.count;
         t++) {
        if (only && t->grips[0].obstacle != only && t->grips[1].obstacle != only)
            continue;
        wide move = dn_touch_move(t, moves);
        dn_touch_push(t, dn_block_apply(t->stiffness, &move), result);
    }
    for (const dn_obstacle *o = films->obstacles; o < end; o++) {
        if (!o->is_involved)
            continue;
        dn_obstacle_gather(o, films->dense, forces + o->offset);
        dn_obstacle_resist(o, films->step, unknowns, forces);
    }
}

double dn_system_largest(const dn_system *system, wide *moves)
{
    const dn_films *films = system->films;
    double most = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++)
        most = dn_max(dn_max(fabs(moves[i][0]), fabs(moves[i][1])), dn_max(fabs(moves[i][2]), most));
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        const double *own = dn_unknowns_of(system, moves) + o->offset;
        if (o->is_involved)
            most = dn_max(most, v3_length(v3_load(own)) +
                                    v3_length(v3_load(own + 3)) * dn_box_longest_side(o->shape->box) / 2);
    }
    return most;
}

void dn_system_multiply(const dn_system *system, wide *moves, wide *result)
{
    const dn_films *films = system->films;
    memset(dn_unknowns_of(system, result), 0, (size_t)films->unknown_count * sizeof(double));
    films->kernels->multiply_blocks(&films->sheet, &system->blocks, moves, result);
    films->kernels->multiply_bending(&films->bending, moves, result);
    dn_system_add_touches(system, NULL, moves, result);
}
