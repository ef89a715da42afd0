/* The Jacobian of the residuals, by finite differences. Friction and wear make a narrow, curved valley, which
 * steps along the parameters' own axes would straddle. So the steps follow the eigenvectors of J^T J, each as
 * far as it takes to show a change. */
#ifndef DN_STUDY_CALIBRATE_JACOBIAN_H
#define DN_STUDY_CALIBRATE_JACOBIAN_H

#include "study/calibrate/residuals.h"

typedef struct dn_fit_matrix {
    double at[DN_MAX_FITTED][DN_MAX_FITTED];
} dn_fit_matrix;

typedef struct dn_stencil {
    dn_range lengths;   /* the limits on a step, in coordinates */
    dn_fit_matrix axes; /* one a row, orthonormal */
    double steps[DN_MAX_FITTED];
    dn_trial *probes; /* one a parameter */
} dn_stencil;

/* Resets the stencil to the parameters' own axes, with the longest steps. */
void dn_stencil_reset(dn_stencil *stencil, int count);

/* Fills one column a parameter, at `from`, whose residuals are given. `sign` is 1 for forward differences and
 * -1 for backward. */
void dn_find_jacobian(dn_fit_problem *misfit, const dn_stencil *stencil, const dn_trial *from,
                      const double *residuals, double sign, double *jacobian);

/* Returns the symmetric part of A^T B, over the logs' rows. */
dn_fit_matrix dn_normal_matrix(const dn_fit_problem *misfit, const double *a, const double *b);

/* Aligns the stencil with the eigenvectors of the normal matrix, for residuals whose squares sum to `cost`.
 */
void dn_stencil_adapt(dn_stencil *stencil, const dn_fit_matrix *normal_matrix, int count, double cost);

/* Fills the eigenvalues, and returns the vectors as rows. */
dn_fit_matrix dn_fit_matrix_eigen(const dn_fit_matrix *symmetric, int count, double *values);

#endif
