/* Builds a meshed carton from its def. */
#ifndef DN_SIM_DYNAMICS_MESHED_CARTON_CREATE_H
#define DN_SIM_DYNAMICS_MESHED_CARTON_CREATE_H

#include "sim/dynamics/meshed_carton.h"

/* Returns the def of the film that stands for the carton, and adds to `vertex_count`. */
dn_film_def dn_meshed_carton_plan(dn_context *context, dn_meshed_carton *carton, const char *prefix,
                                  int *vertex_count);
/* Call this once the films are built. */
void dn_meshed_carton_build(dn_context *context, dn_pool *pool, dn_meshed_carton *carton, dn_films *films,
                            int film);

#endif
