/* The values that fit the logs best, and how well the logs settle each. docs/calibration.md has the method.
 */
#ifndef DN_STUDY_CALIBRATE_FIT_H
#define DN_STUDY_CALIBRATE_FIT_H

#include "study/calibrate/jacobian.h"

typedef enum dn_check_result {
    DN_IDENTIFIED,
    DN_UNSEEN,    /* the logs fit as well over a wide range of it */
    DN_TRADED_OFF /* others can make up for a change in it */
} dn_check_result;

typedef struct dn_estimate {
    dn_check_result verdict;
    dn_range interval; /* of values: at 95% if it is identified, and else those that fit as well */
    bool is_at_bound;
    int partner; /* the unknown that it trades off against most, or -1 */
} dn_estimate;

typedef struct dn_fit {
    dn_misfit misfit;
    dn_trial best;
    double cost;       /* the sum of the squares of its residuals */
    double *residuals; /* of the best */
    dn_stencil stencil;
    double *work; /* a row each */
    int starts;
    bool is_corrected; /* a finer model fits better, so the values are those at which it would */
    dn_estimate estimates[DN_MAX_FITTED];
} dn_fit;

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts);

/* fit.c, for the intervals */

/* Weighs the rows by how they fit at this point, descends from it, and makes where it ends the best. */
void dn_fit_refine(dn_fit *fit, dn_point from);

/* intervals.c */

/* It may move the best point: to a better one that it comes across, to a finer model's, or an unseen value
 * back to its start. The best trial's replays are then out of date. */
void dn_fit_judge(dn_fit *fit);

#endif
