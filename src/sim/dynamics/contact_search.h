/* Collision detection for bodies and cartons. */
#ifndef DN_SIM_DYNAMICS_CONTACT_SEARCH_H
#define DN_SIM_DYNAMICS_CONTACT_SEARCH_H

#include "sim/dynamics/object.h"

/* Fills the world's contacts for the substep. */
void dn_find_contacts(dn_world *world);

#endif
