/* Finite differences of the residuals. Friction and wear make a narrow, curved valley, which steps along the
 * unknowns' own axes would straddle. So these go along the valley's axes, each as far as it takes to show. */
#ifndef DN_STUDY_CALIBRATE_JACOBIAN_H
#define DN_STUDY_CALIBRATE_JACOBIAN_H

#include "study/calibrate/residuals.h"

typedef struct dn_fit_matrix {
    double at[DN_MAX_FITTED][DN_MAX_FITTED];
} dn_fit_matrix;

typedef struct dn_stencil {
    dn_range lengths;   /* of a step, in coordinates */
    dn_fit_matrix axes; /* one a row, orthonormal */
    double steps[DN_MAX_FITTED];
    dn_trial *probes; /* one an unknown */
} dn_stencil;

/* Along the unknowns' own axes, with the longest steps. */
void dn_stencil_reset(dn_stencil *stencil, int count);

/* A column an unknown, at `from`, whose residuals are given. `sign` is 1 or -1. */
void dn_find_jacobian(dn_fit_problem *misfit, const dn_stencil *stencil, const dn_trial *from,
                      const double *residuals, double sign, double *jacobian);

/* The symmetric part of the products of two sets of columns, over the logs' rows. */
dn_fit_matrix dn_normal_matrix(const dn_fit_problem *misfit, const double *a, const double *b);

/* Turns it to the axes of these products, for residuals whose squares sum to `cost`. */
void dn_stencil_adapt(dn_stencil *stencil, const dn_fit_matrix *normal_matrix, int count, double cost);

/* Fills the eigenvalues, and returns the vectors as rows. */
dn_fit_matrix dn_fit_matrix_eigen(const dn_fit_matrix *symmetric, int count, double *values);

#endif
