/* The barrier solver: backward Euler by Newton's method, on all films and their obstacles at once. */
#ifndef DN_SIM_FILM_BARRIER_BARRIER_H
#define DN_SIM_FILM_BARRIER_BARRIER_H

#include "sim/film/barrier/system.h"

typedef struct dn_barrier {
    dn_newton_system system;
    wide (*inertias)[3];   /* m / h^2 with air drag, N/m */
    wide *inertial_forces; /* weight and momentum over the step, N */
    double inertial_force_scale;
    double tolerance_scale; /* scales the tolerances, so that they shrink with the step */
    wide *moves, *last_moves;
    double *loads; /* the largest normal force on each vertex, N */
} dn_barrier;

/* `step` is the longest that it will take. */
dn_barrier *dn_barrier_build(dn_context *context, dn_pool *pool, dn_films *films, double step);

/* Call it after dn_films_begin. It leaves the films' new positions in `x_feasible`, and the obstacles at
 * their new poses. A last attempt goes on past `max_iterations` while an obstacle has not reached its pose.
 */
dn_film_result dn_barrier_solve(dn_barrier *barrier, vec3 gravity, int max_iterations, bool is_last_attempt);

#endif
