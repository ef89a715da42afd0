/* Pins: film vertices that stiff springs attach to a drive or to an obstacle. */
#ifndef DN_SIM_FILM_PINS_H
#define DN_SIM_FILM_PINS_H

#include "sim/film/films.h"

void dn_pins_build(dn_context *context, dn_pool *pool, dn_films *films, const dn_films_def *def);

/* Releases the pins whose time is up, and finds where the others start and end the step. */
void dn_pins_begin(dn_films *films, double time);
vec3 dn_pin_goal(const dn_pin *pin);
bool dn_is_pinned_to(const dn_films *films, int vertex, const dn_obstacle *obstacle);

/* Pins and adhesive both select vertices by a box round their rest positions. */
bool dn_is_in_box(const dn_sheet *sheet, int vertex, const double low[3], const double high[3]);
_Noreturn void dn_refuse_empty_box(dn_context *context, const dn_sheet *sheet, const dn_film *film,
                                   const char *subject);

#endif
