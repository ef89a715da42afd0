/* Couples suction cups to a meshed carton. */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_CUPS_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_CUPS_H

#include "sim/dynamics/meshed_carton.h"

/* Corrects the cups' contact with the flat face for the deflection of the mesh. */
void dn_meshed_carton_linearize_cups(const dn_meshed_carton *carton, const dn_gripper *gripper,
                                     const dn_tool_view *tool, int face, double key);
/* Loads the mesh with the cups' last forces. */
void dn_meshed_carton_add_cup_loads(dn_meshed_carton *carton, const dn_cups *cups, int face, double key);

#endif
