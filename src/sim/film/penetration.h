/* Checks on the result of a step: penetration depth and stretch. */
#ifndef DN_SIM_FILM_PENETRATION_H
#define DN_SIM_FILM_PENETRATION_H

#include "sim/film/films.h"

/* Returns how deep a film's positions are in anything, m, with the obstacles at their current pose. If that
 * is over 0, `other` is set to the obstacle, or to a film numbered after the obstacles. */
double dn_film_penetration(dn_films *films, int film, int *other);

/* Returns the largest engineering strain of an edge. */
double dn_film_stretch(const dn_films *films, int film);

#endif
