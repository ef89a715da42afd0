#include "sim/film/barrier/system.h"

#include <string.h>

enum {
    MAX_ITERATIONS = 60
};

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

static void multiply(const dn_system *system, wide *moves, wide *result)
{
    const dn_films *films = system->films;
    memset(dn_unknowns_of(system, result), 0, (size_t)films->unknown_count * sizeof(double));
    films->kernels->multiply_blocks(&films->sheet, &system->blocks, moves, result);
    films->kernels->multiply_bending(&films->bending, moves, result);
    dn_system_add_touches(system, NULL, moves, result);
}

static double dot(const dn_system *system, const wide *a, const wide *b)
{
    double sum = 0;
    system->films->dense->multiply((const double *)a, 1, DN_WIDE * system->length, (const double *)b, &sum);
    return sum;
}

static void add_scaled(const dn_system *system, wide *target, const wide *source, double scale)
{
    system->films->dense->add_transposed((const double *)source, 1, DN_WIDE * system->length, &scale,
                                         (double *)target);
}

static bool is_solved(const dn_system *system, dn_linear_errors allowed, wide *moves)
{
    const dn_sheet *sheet = &system->films->sheet;
    double force = 0;
    for (const dn_film *film = sheet->films; film < sheet->films + sheet->film_count; film++) {
        wide net = wide_all(0);
        for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
            net += system->residual[i];
        force += v3_length(v3_of(net));
    }
    return force <= allowed.force &&
           dn_system_largest(system, system->guess) <=
               dn_max(allowed.share * dn_system_largest(system, moves), allowed.move);
}

bool dn_system_solve(dn_system *system, dn_linear_errors allowed, wide *moves)
{
    size_t bytes = (size_t)system->length * sizeof(wide);
    double before = 1;
    memset(moves, 0, bytes);
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        dn_system_precondition(system, system->residual, system->guess);
        double now = dot(system, system->residual, system->guess);
        if (!(now > 1e-200) || (i > 0 && is_solved(system, allowed, moves)))
            return isfinite(now);
        if (i > 0)
            add_scaled(system, system->guess, system->direction, now / before);
        memcpy(system->direction, system->guess, bytes);
        multiply(system, system->direction, system->image);
        double length = now / dot(system, system->direction, system->image);
        add_scaled(system, moves, system->direction, length);
        add_scaled(system, system->residual, system->image, -length);
        before = now;
    }
    return isfinite(dot(system, moves, moves));
}
