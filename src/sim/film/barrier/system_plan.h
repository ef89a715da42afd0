/* Allocates the Newton system, and does the symbolic factorization of its preconditioner. */
#ifndef DN_SIM_FILM_BARRIER_SYSTEM_PLAN_H
#define DN_SIM_FILM_BARRIER_SYSTEM_PLAN_H

#include "sim/film/barrier/system.h"

void dn_newton_system_build(dn_context *context, dn_pool *pool, dn_newton_system *system, dn_films *films,
                            double step);

/* Fits the bending proxy springs, if there are any, to the length of the step. */
void dn_set_bending_proxy(dn_newton_system *system, double step);

#endif
