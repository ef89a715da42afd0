/* Steps films by backward Euler, with Newton's method on all of them and what they touch at once. */
#ifndef DN_SIM_FILM_BARRIER_BARRIER_H
#define DN_SIM_FILM_BARRIER_BARRIER_H

#include "sim/film/barrier/system.h"

typedef struct dn_barrier {
    dn_newton_system system;
    wide (*inertias)[3]; /* with the air's drag, per move, N/m */
    wide *pulls;         /* of weight and momentum, N */
    double inertial_force_scale;
    double tolerance_scale; /* scales the tolerances, so that they shrink with the step */
    wide *moves, *last_moves;
    double *loads; /* the largest force of a touch on each vertex, N */
} dn_barrier;

/* `step` is the longest that it will take. */
dn_barrier *dn_barrier_build(dn_context *context, dn_pool *pool, dn_films *films, double step);

/* Follows dn_films_begin. Leaves the films' new points in `safe`, and the obstacles at their new pose. If it
 * insists, it goes on past its iterations for as long as an obstacle has not got there. */
dn_film_result dn_barrier_solve(dn_barrier *barrier, vec3 gravity, int max_iterations, bool is_last_attempt);

#endif
