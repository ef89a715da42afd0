/* Preconditioned conjugate gradients, matrix-free. */
#include "sim/film/barrier/pcg.h"

#include "sim/film/barrier/preconditioner.h"

#include <string.h>

enum {
    MAX_ITERATIONS = 60
};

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
        dn_system_multiply(system, system->direction, system->image);
        double length = now / dot(system, system->direction, system->image);
        add_scaled(system, moves, system->direction, length);
        add_scaled(system, system->residual, system->image, -length);
        before = now;
    }
    return isfinite(dot(system, moves, moves));
}
