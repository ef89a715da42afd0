/* Finds the parameters that --fit names, and the bounds of each. */
#ifndef DN_JOBS_CALIBRATE_UNKNOWNS_H
#define DN_JOBS_CALIBRATE_UNKNOWNS_H

#include "report/calibration.h"

/* Fills the model's unknowns from `fits`, or with the usual ones if there are none. */
void dn_choose_unknowns(dn_context *context, dn_calibration *self);

#endif
