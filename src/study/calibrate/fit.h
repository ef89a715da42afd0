/* Parameter identification: the values that fit the logs best, and how well the logs determine each.
 * docs/methods.md has the method. */
#ifndef DN_STUDY_CALIBRATE_FIT_H
#define DN_STUDY_CALIBRATE_FIT_H

#include "study/calibrate/jacobian.h"

typedef enum dn_identifiability {
    DN_IDENTIFIED,
    DN_INSENSITIVE, /* the logs fit as well over a wide range of it */
    DN_CONFOUNDED   /* others can make up for a change in it */
} dn_identifiability;

typedef struct dn_estimate {
    dn_identifiability identifiability;
    dn_range
        interval; /* the 95% confidence interval if it is identified, and else the values that fit as well */
    bool is_at_bound;
    int partner; /* the parameter that it is most correlated with, or -1 */
} dn_estimate;

typedef struct dn_fit {
    dn_fit_problem misfit;
    dn_trial best;
    double cost;       /* the sum of the squares of its residuals */
    double *residuals; /* at the best point */
    dn_stencil stencil;
    double *work; /* scratch, one a residual */
    int starts;
    bool is_corrected; /* a finer model fits better, so the values are those at which it would */
    dn_estimate estimates[DN_MAX_FITTED];
} dn_fit;

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts);

#endif
