/* Continuous collision detection (CCD) for films. */
#ifndef DN_SIM_FILM_CCD_H
#define DN_SIM_FILM_CCD_H

#include "sim/film/films.h"

/* Finds the earliest time of impact on the way from the feasible points to the iterate, and rebuilds the
 * constraint set. */
dn_ccd_result dn_films_ccd(dn_films *films);

#endif
