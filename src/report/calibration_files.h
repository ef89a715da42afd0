/* Writes calibration.json. */
#ifndef DN_REPORT_CALIBRATION_FILES_H
#define DN_REPORT_CALIBRATION_FILES_H

#include "report/calibration.h"

/* What goes into the scene, to six digits. */
double dn_fitted_value(const dn_calibration *self, int unknown);

/* Why an unknown is not identified or is in doubt, in a sentence; NULL if it is neither. */
const char *dn_estimate_remark(dn_context *context, const dn_calibration *self, int unknown);

const char *dn_plot_path(dn_context *context, const dn_calibration *self, int log);
void dn_put_calibration(dn_writer *out, const dn_calibration *self);

#endif
