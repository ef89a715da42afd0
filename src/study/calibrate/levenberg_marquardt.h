/* Local nonlinear least squares, by the Levenberg-Marquardt method. */
#ifndef DN_STUDY_CALIBRATE_LEVENBERG_MARQUARDT_H
#define DN_STUDY_CALIBRATE_LEVENBERG_MARQUARDT_H

#include "study/calibrate/fit.h"

#define DN_LM_LOOSE_GAIN 0.01 /* a step that lowers the cost by less than this fraction ends a loose run */

typedef struct dn_lm_run {
    dn_fit *fit;
    dn_trial trial;
    double tolerance, min_gain;
    const dn_point *known; /* where another run has ended, or NULL */
    double known_cost;
    const double *lost_at; /* each replay's time of loss when the weights were found, or NULL */
    int calls, steps;
    bool resumes;                /* restart MINPACK, which knows nothing of an extrapolated step */
    dn_fit_matrix normal_matrix; /* J^T J of the last Jacobian */
} dn_lm_run;

/* Minimizes the cost from this point, and leaves the minimum as the fit's best. */
void dn_lm_minimize(dn_lm_run *self, dn_point point);

/* Reweights the residuals by how they fit at this point, and minimizes from there to a close tolerance. */
void dn_fit_refine(dn_fit *fit, dn_point from);

#endif
