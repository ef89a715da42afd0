/* Assembles the Hessian of a Newton step, and factors its preconditioner. */
#ifndef DN_SIM_FILM_BARRIER_PRECONDITIONER_H
#define DN_SIM_FILM_BARRIER_PRECONDITIONER_H

#include "sim/film/barrier/system.h"

/* Works at the points that the forces were last found for. Returns false if the matrix is not positive
 * definite. */
bool dn_preconditioner_factor(dn_newton_system *system, wide (*inertias)[3]);
void dn_preconditioner_apply(const dn_newton_system *system, wide *residual, wide *result);

#endif
