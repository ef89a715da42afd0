/* One substep of everything but the films: loads, collision detection, the contact solve and integration. */
#ifndef DN_SIM_DYNAMICS_SUBSTEP_H
#define DN_SIM_DYNAMICS_SUBSTEP_H

#include "sim/dynamics/object.h"

/* Takes `count` of the step's substeps, starting at `first`. Stops at a non-finite value. */
void dn_take_substeps(dn_world *world, int first, int count);

#endif
