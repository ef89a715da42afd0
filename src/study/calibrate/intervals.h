/* Confidence intervals and identifiability of the fitted parameters. */
#ifndef DN_STUDY_CALIBRATE_INTERVALS_H
#define DN_STUDY_CALIBRATE_INTERVALS_H

#include "study/calibrate/fit.h"

/* Fills the estimates. It may move the best point: to a better one that it comes across, to a finer model's,
 * or an insensitive parameter back to its start. The best trial's replays are then out of date. */
void dn_fit_find_intervals(dn_fit *fit);

#endif
