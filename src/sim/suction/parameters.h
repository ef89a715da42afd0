/* The parameter tables of dn_gripper_def. A row's name is its key in a scene file. */
#ifndef DN_SIM_SUCTION_PARAMETERS_H
#define DN_SIM_SUCTION_PARAMETERS_H

#include <dunnage/gripper.h>

#include "sim/model/parameters.h"

enum {
    DN_MAX_CUPS = 4096
};

dn_table dn_gripper_table(void);
dn_table dn_cup_table(void);  /* under "cup" */
dn_table dn_seal_table(void); /* under "seal" */
dn_table dn_air_table(void);  /* under "air" */

void dn_gripper_def_check(dn_context *context, const dn_gripper_def *def, const char *prefix);

/* Returns the stated number of ejectors, or the default. */
double dn_gripper_ejectors(const dn_gripper_def *def);

#endif
