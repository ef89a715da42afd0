/* The size limits of a whole world. */
#ifndef DN_SIM_DYNAMICS_SIZE_H
#define DN_SIM_DYNAMICS_SIZE_H

#include <dunnage/world.h>

#include "core/base/context.h"

/* Refuses too many objects, loads, cups or modes. A list of `def` that has a count must not be NULL. */
void dn_world_check_size(dn_context *context, const dn_world_def *def);

double dn_gripper_def_cup_count(const dn_gripper_def *given);

#endif
