/* Steps a world that has films or meshed cartons. */
#ifndef DN_SIM_DYNAMICS_FILM_STEP_H
#define DN_SIM_DYNAMICS_FILM_STEP_H

#include "sim/dynamics/object.h"

void dn_films_step(dn_world *world);

#endif
