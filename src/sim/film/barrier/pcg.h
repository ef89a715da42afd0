/* Preconditioned conjugate gradients (PCG), for the linear system of a Newton step. */
#ifndef DN_SIM_FILM_BARRIER_PCG_H
#define DN_SIM_FILM_BARRIER_PCG_H

#include "sim/film/barrier/system.h"

/* A solve stops at either error of the moves, once each film's net force is right too. */
typedef struct dn_pcg_tolerances {
    double relative, move; /* of the largest move; m */
    double force;          /* N */
} dn_pcg_tolerances;

/* Uses up `residual`, which has the forces. False if a number overflows. */
bool dn_pcg_solve(dn_newton_system *system, dn_pcg_tolerances tolerances, wide *moves);

#endif
