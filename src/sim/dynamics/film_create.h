/* Adds films and meshed cartons to a world that is being built. */
#ifndef DN_SIM_DYNAMICS_FILM_CREATE_H
#define DN_SIM_DYNAMICS_FILM_CREATE_H

#include "sim/dynamics/object.h"

/* Call this before the state is laid out. `starts` has the initial pose of each solid. */
void dn_films_add(dn_context *context, dn_world *world, const dn_film_def *defs, const char *const *prefixes,
                  const dn_placement *starts, int constraint_capacity);
/* Call this after the state is laid out. It refuses a film that starts in penetration. */
void dn_films_start(dn_context *context, dn_world *world, const char *const *prefixes);

#endif
