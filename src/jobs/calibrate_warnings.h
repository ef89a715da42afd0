/* Confidence intervals hold for a model that can fit. These warnings say where it cannot. */
#ifndef DN_JOBS_CALIBRATE_WARNINGS_H
#define DN_JOBS_CALIBRATE_WARNINGS_H

#include "report/calibration.h"

/* Call it once the logs are scored. */
void dn_gather_warnings(dn_context *context, dn_calibration *self);

#endif
