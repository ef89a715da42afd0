/* The implicit contact solver. */
#ifndef DN_SIM_DYNAMICS_SOLVER_H
#define DN_SIM_DYNAMICS_SOLVER_H

#include "sim/dynamics/object.h"

typedef struct dn_solver {
    dn_object **order;
    int object_count, size;
    dn_skyline hessian;
    double *entries;
    size_t capacity; /* how many entries there is room for */
    double *delta_v, *free_delta_v, *gradient, *direction, *start, *difference;
    double *responses;    /* one vector for each sliding contact of the Woodbury correction */
    double impulse_norm2; /* the squared norm of the impulses, in the inverse mass metric */
    int iterations;       /* in the last step */
    int *cup_dofs;        /* the solver's index of each DOF of one cup contact */
    double *cup_values;
} dn_solver;

/* Gives every object its velocities for the substep. */
void dn_solve(dn_world *world);

#endif
