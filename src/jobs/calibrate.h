/* A whole calibration: a scene and logs in, and a folder out. */
#ifndef DN_JOBS_CALIBRATE_H
#define DN_JOBS_CALIBRATE_H

#include "report/calibration.h"

enum {
    DN_CALIBRATION_ROW_COUNT = 9
};

extern const dn_parameter dn_calibration_rows[DN_CALIBRATION_ROW_COUNT];

dn_status dn_calibrate_files(dn_calibration *self, dn_error *error);

#endif
