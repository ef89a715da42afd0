/* The part that meshed cartons play in a step of Vertex Block Descent (VBD). */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_STEP_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_STEP_H

#include "sim/film/vbd/vbd.h"

/* VBD calls this between its sweeps. `user` is the world. */
void dn_meshed_cartons_join(void *user, const dn_vbd *vbd, int sweeps, vec3 gravity);

#endif
