/* Builds a world inside a running call. */
#ifndef DN_SIM_DYNAMICS_CREATE_H
#define DN_SIM_DYNAMICS_CREATE_H

#include "sim/dynamics/object.h"

/* The world belongs to the context until its pool is kept. */
dn_world *dn_world_build(dn_context *context, const dn_world_def *def);

#endif
