/* The state vector: all that changes as a world steps, in one block of doubles. */
#ifndef DN_SIM_DYNAMICS_STATE_H
#define DN_SIM_DYNAMICS_STATE_H

#include "sim/dynamics/object.h"

/* Allocates the state vector, and points each part's state into it. */
void dn_state_lay_out(dn_context *context, dn_world *world);
/* Copies to or from the world's own state vector, and skips the contact slots that `from` does not use. */
void dn_state_copy(const dn_world *world, double *to, const double *from);
void dn_state_refresh_static(dn_world *world);

#endif
