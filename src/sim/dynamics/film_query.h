/* The state and the surface of a film, for the queries that take any object. */
#ifndef DN_SIM_DYNAMICS_FILM_QUERY_H
#define DN_SIM_DYNAMICS_FILM_QUERY_H

#include "sim/dynamics/object.h"

void dn_film_describe(const dn_world *world, int object, dn_object_state *state);
void dn_film_triangulate(const dn_world *world, int object, dn_surface_info *info, double *vertices,
                         uint32_t *triangles);

#endif
