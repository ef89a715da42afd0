/* Preconditioned conjugate gradients, matrix-free. */
#include "sim/film/barrier/pcg.h"

#include "sim/film/barrier/preconditioner.h"

#include <string.h>

enum {
    MAX_ITERATIONS = 60
};

static double dot(const dn_newton_system *system, const wide *a, const wide *b)
{
    double sum = 0;
    system->films->dense->multiply((const double *)a, 1, DN_WIDE * system->length, (const double *)b, &sum);
    return sum;
}

static void add_scaled(const dn_newton_system *system, wide *sum, const wide *source, double scale)
{
    system->films->dense->add_transposed((const double *)source, 1, DN_WIDE * system->length, &scale,
                                         (double *)sum);
}

static bool has_converged(const dn_newton_system *system, dn_pcg_tolerances tolerances, wide *moves)
{
    const dn_sheet *sheet = &system->films->sheet;
    double force = 0;
    for (const dn_film *film = sheet->films; film < sheet->films + sheet->film_count; film++) {
        wide net = wide_all(0);
        for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
            net += system->residual[i];
        force += v3_length(v3_of(net));
    }
    return force <= tolerances.force &&
           dn_largest_move(system, system->preconditioned) <=
               dn_max(tolerances.relative * dn_largest_move(system, moves), tolerances.move);
}

bool dn_pcg_solve(dn_newton_system *system, dn_pcg_tolerances tolerances, wide *moves)
{
    size_t bytes = (size_t)system->length * sizeof(wide);
    double last_rho = 1;
    memset(moves, 0, bytes);
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        dn_preconditioner_apply(system, system->residual, system->preconditioned);
        double rho = dot(system, system->residual, system->preconditioned);
        if (!(rho > 1e-200) || (i > 0 && has_converged(system, tolerances, moves)))
            return isfinite(rho);
        if (i > 0)
            add_scaled(system, system->preconditioned, system->direction, rho / last_rho);
        memcpy(system->direction, system->preconditioned, bytes);
        dn_hessian_multiply(system, system->direction, system->product);
        double length = rho / dot(system, system->direction, system->product);
        add_scaled(system, moves, system->direction, length);
        add_scaled(system, system->residual, system->product, -length);
        last_rho = rho;
    }
    return isfinite(dot(system, moves, moves));
}
