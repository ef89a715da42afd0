/* Finds the surface of a rigid body under each cup. */
#ifndef DN_SIM_SUCTION_ON_SOLIDS_H
#define DN_SIM_SUCTION_ON_SOLIDS_H

#include "sim/suction/gripper.h"

/* These two work as the kernels raycast_face and linearize_face, for a body's shape. */
void dn_gripper_raycast_solid(const dn_gripper *gripper, const dn_tool_view *tool, const dn_body_shape *shape,
                              double key);
void dn_gripper_linearize_solid(const dn_gripper *gripper, const dn_tool_view *tool,
                                const dn_body_shape *shape, double key);

#endif
