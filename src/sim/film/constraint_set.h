/* The active set of film constraints, and the cache that warm-starts their forces. */
#ifndef DN_SIM_FILM_CONSTRAINT_SET_H
#define DN_SIM_FILM_CONSTRAINT_SET_H

#include "sim/film/films.h"

/* `capacity` counts contacts; 0 chooses it from the number of vertices. */
void dn_constraint_set_build(dn_context *context, dn_pool *pool, dn_films *films, int capacity);

/* Empties the set, and fills the cache with the forces of the last step. */
void dn_constraint_set_warm_start(dn_films *films);

/* Returns NULL if the key is new and either `adds` is false or the cache is full. */
dn_constraint_cache *dn_constraint_set_find_cache(dn_constraint_set *constraints, double key, bool adds);

/* Returns NULL if there is no room, which can happen only to a contact. */
dn_film_constraint *dn_constraint_set_add(dn_constraint_set *constraints, dn_film_constraint_kind kind,
                                          dn_constraint_cache *cache);

/* Attaches one side of a constraint to an obstacle, at the constraint's point. */
void dn_constraint_attach(const dn_constraint_set *constraints, dn_film_constraint *constraint, int side,
                          dn_obstacle *obstacle, int face);

/* Appends the pins, the bonds and the supports, after the contacts. */
void dn_constraint_set_add_fixed(dn_films *films);

/* Raises each vertex's load to the largest normal force of a constraint on it, N. */
void dn_constraint_set_max_loads(const dn_constraint_set *constraints, double *loads);

#endif
