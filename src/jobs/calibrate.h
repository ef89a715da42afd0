/* dn_calibrate, and its options. */
#ifndef DN_JOBS_CALIBRATE_H
#define DN_JOBS_CALIBRATE_H

#include "jobs/option.h"

extern const dn_option_set dn_calibration_options;

#endif
