/* Plots a calibration: each log, measured against simulated, and the page. */
#ifndef DN_REPORT_CALIBRATION_PLOT_H
#define DN_REPORT_CALIBRATION_PLOT_H

#include "report/calibration.h"

dn_figure dn_comparison_figure(dn_context *context, const dn_score *score);

/* Plays the first log once more, to film it. */
void dn_put_calibration_page(dn_writer *out, const dn_calibration *self);

#endif
