/* The contact pressure that bonds and wets adhesive. */
#ifndef DN_SIM_FILM_BOND_PRESSURE_H
#define DN_SIM_FILM_BOND_PRESSURE_H

#include "sim/film/bonds.h"

/* Sets each vertex's dn_bearing from the contacts, except for its dwell and dose. */
void dn_bonds_find_bearings(const dn_films *films);

/* Sets the dwell and the dose of a film's vertices. Returns the largest line load of a rubber roller, N/m. */
double dn_bonds_press(const dn_films *films, int film);

#endif
