/* Plots a wrench envelope. */
#ifndef DN_REPORT_ENVELOPE_PLOTS_H
#define DN_REPORT_ENVELOPE_PLOTS_H

#include "report/plot.h"
#include "study/envelope/envelope.h"

dn_figure dn_slice_figure(dn_context *context, const dn_envelope_map *map);
dn_figure dn_path_figure(dn_context *context, const dn_envelope_map *map);

#endif
