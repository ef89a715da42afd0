/* Gathers the results of each film as a run steps, and reports them. */
#ifndef DN_CLI_RUN_FILMS_H
#define DN_CLI_RUN_FILMS_H

#include "cli/scene_run.h"

film_result *start_film_results(dn_context *context, const scene_run *self);

/* Adds the step that the world has just taken. */
void tally_films(const scene_run *self, const dn_world *world, film_result *films);

void put_films(dn_json_out *json, const scene_run *self, const film_result *films);

/* Prints one line a film, over all worlds. */
void print_films(const scene_run *self);

#endif
