/* Preconditioned conjugate gradients (PCG), for the linear system of a Newton step. */
#ifndef DN_SIM_FILM_BARRIER_PCG_H
#define DN_SIM_FILM_BARRIER_PCG_H

#include "sim/film/barrier/system.h"

/* A solve stops at either error of the moves, once each film's net force is right too. */
typedef struct dn_linear_errors {
    double share, move; /* of the largest move; m */
    double force;       /* N */
} dn_linear_errors;

/* Uses up `residual`, which has the forces. False if a number overflows. */
bool dn_system_solve(dn_system *system, dn_linear_errors allowed, wide *moves);

#endif
