/* The implicit contact solver. */
#ifndef DN_SIM_DYNAMICS_SOLVER_H
#define DN_SIM_DYNAMICS_SOLVER_H

#include "sim/dynamics/object.h"

typedef struct dn_solver {
    dn_object **order;
    int object_count, size;
    dn_skyline hessian;
    double *entries;
    size_t capacity; /* of the entries */
    double *delta_v, *free_delta_v, *gradient, *direction, *start, *difference;
    double *responses;    /* one a slider */
    double impulse_norm2; /* twice the energy of the present impulses by themselves */
    int iterations;       /* in the last step */
    int *cup_dofs;        /* where the coordinates of one seat are among all */
    double *cup_values;
} dn_solver;

/* Gives every object its velocities for the substep. */
void dn_solve(dn_world *world);

#endif
