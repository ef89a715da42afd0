/* The values that fit the logs best, and how well the logs settle each. docs/calibration.md has the method. */
#ifndef DN_STUDY_FIT_H
#define DN_STUDY_FIT_H

#include "study/misfit.h"

typedef enum dn_verdict {
    DN_IDENTIFIED,
    DN_UNSEEN,    /* the logs fit as well over a wide range of it */
    DN_TRADED_OFF /* others can make up for a change in it */
} dn_verdict;

typedef struct dn_estimate {
    dn_verdict verdict;
    dn_span interval; /* of values: at 95% if it is identified, and else those that fit as well */
    bool is_at_bound;
    int partner; /* the unknown that it trades off against most, or -1 */
} dn_estimate;

typedef struct dn_fit {
    dn_misfit misfit;
    dn_trial best;
    double cost;       /* the sum of the squares of its residuals */
    double *residuals; /* of the best */
    dn_trial *probes;  /* one an unknown, to work in */
    double *work;      /* a row each */
    double difference; /* the step of a finite difference, in coordinates */
    int starts;
    dn_estimate estimates[DN_MOST_FITTED];
} dn_fit;

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts);

/* fit.c, for the intervals */

/* The residuals' slopes at the best point, a column an unknown, by steps of this length and sign. */
void dn_fit_slopes(dn_fit *fit, double step, double *slopes);

/* Descends from this point, and makes where it ends the best. */
void dn_fit_descend(dn_fit *fit, dn_point from);

/* intervals.c */

/* It may move the best point: to a better one that it comes across, or an unseen value back to its start. */
void dn_fit_judge(dn_fit *fit);

#endif
