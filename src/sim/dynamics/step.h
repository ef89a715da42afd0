/* Checks on the values that a caller passes between steps. */
#ifndef DN_SIM_DYNAMICS_STEP_H
#define DN_SIM_DYNAMICS_STEP_H

#include "sim/dynamics/object.h"

/* Returns false for NULL, for a NaN, and for a magnitude over the bound. */
bool dn_all_within(const double *values, int count, double bound);
bool dn_is_usable_pose(const dn_pose *pose);

#endif
