/* Chooses the parameters that a calibration fits, and their bounds. */
#ifndef DN_JOBS_CALIBRATE_UNKNOWNS_H
#define DN_JOBS_CALIBRATE_UNKNOWNS_H

#include "formats/scene/numbers.h"
#include "report/calibration.h"

/* Fills the model's unknowns. Each of `fits` is NAME or NAME=LOW..HIGH, or several with commas between. */
void dn_choose_unknowns(dn_context *context, const dn_calibration *calibration,
                        const dn_scene_numbers *numbers, dn_texts fits);

#endif
