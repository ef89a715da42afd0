/* Preconditioned conjugate gradients (PCG), for the linear system of a Newton step. */
#ifndef DN_SIM_FILM_BARRIER_PCG_H
#define DN_SIM_FILM_BARRIER_PCG_H

#include "sim/film/barrier/system.h"

/* A solve stops once it meets either tolerance on the moves, and the films' net forces meet theirs. */
typedef struct dn_pcg_tolerances {
    double relative, move; /* a fraction of the largest move; m */
    double force;          /* N */
} dn_pcg_tolerances;

/* The system's `residual` has the right-hand side, and is overwritten. Returns false if a number overflows.
 */
bool dn_pcg_solve(dn_newton_system *system, dn_pcg_tolerances tolerances, wide *moves);

#endif
