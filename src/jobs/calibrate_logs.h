/* Lists and reads the logs of a calibration, and places each in the scene. */
#ifndef DN_JOBS_CALIBRATE_LOGS_H
#define DN_JOBS_CALIBRATE_LOGS_H

#include "report/calibration.h"

#include <glob.h>

/* Returns the paths of the logs, with those to fit first, and sets `fitted_count`. The caller frees
 * what a failure leaves in `matches`. */
dn_texts dn_list_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def,
                      glob_t *matches);

/* Fills the replays. The rig and the model are set. */
void dn_read_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def, dn_texts paths,
                  const dn_world_def *world);
void dn_place_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def);

#endif
