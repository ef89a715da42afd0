#include "cli/run_films.h"

#include "cli/scene_run.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_FILM_LINES = 8
};

static int object_count(const scene_run *self)
{
    return self->first_film + self->film_count;
}

film_result *start_film_results(dn_context *context, const scene_run *self)
{
    film_result *films = DN_NEW(context, film_result, self->film_count);
    for (int i = 0; i < self->film_count; i++)
        films[i].touched = DN_NEW(context, contacted_object, object_count(self));
    return films;
}

void tally_films(const scene_run *self, const dn_world *world, film_result *films)
{
    for (int i = 0; i < self->film_count; i++) {
        film_result *film = &films[i];
        int own = self->first_film + i;
        dn_film_state state = {.size = sizeof state};
        dn_world_get_film(world, own, &state);
        film->peak_stretch = fmax(film->peak_stretch, state.stretch);
        film->peak_depth = fmax(film->peak_depth, state.depth);
        film->max_iterations = fmax(film->max_iterations, (double)state.iterations);
        film->iterations += (double)state.iterations;
        film->steps++;
        film->peak_roller_load = fmax(film->peak_roller_load, state.roller_load);
        film->peak_peel_force = fmax(film->peak_peel_force, state.peel_force);
        film->last = state;
        for (int other = 0; other < object_count(self); other++) {
            double *force = film->touched[other].force;
            if (other != own && dn_world_get_film_wrench(world, own, other, force, NULL) &&
                (force[0] != 0 || force[1] != 0 || force[2] != 0))
                film->touched[other].until = dn_world_time(world);
        }
    }
}

static void put_adhesive(dn_json_out *json, const film_result *film)
{
    dn_json_open(json, "adhesive", '{');
    dn_json_number(json, "area", film->last.adhesive_area);
    dn_json_number(json, "bonded_area", film->last.bonded_area);
    dn_json_number(json, "wet_out", film->last.wet_out);
    dn_json_number(json, "peak_roller_load", film->peak_roller_load);
    dn_json_number(json, "peak_peel_force", film->peak_peel_force);
    dn_json_close(json, '}');
}

/* Of the world in which the least is bonded. */
static void print_adhesive(const scene_run *self, int index)
{
    const film_result *film = &self->results[0].films[index];
    for (int world = 1; world < self->options.worlds; world++)
        if (self->results[world].films[index].last.bonded_area < film->last.bonded_area)
            film = &self->results[world].films[index];
    if (film->last.adhesive_area > 0)
        fprintf(self->screen->out,
                "    %.0f%% bonded%s, wet-out %.2f; peak roller load %.0f N/m, peak peel force %.3g N\n",
                100 * film->last.bonded_area / film->last.adhesive_area,
                self->options.worlds > 1 ? " at the least" : "", film->last.wet_out, film->peak_roller_load,
                film->peak_peel_force);
}

void put_films(dn_json_out *json, const scene_run *self, const film_result *films)
{
    dn_json_open(json, "films", '[');
    for (int i = 0; i < self->film_count; i++) {
        const film_result *film = &films[i];
        dn_json_open(json, NULL, '{');
        dn_json_string(json, "name", self->objects[self->first_film + i].name);
        dn_json_number(json, "peak_stretch", film->peak_stretch);
        dn_json_number(json, "peak_depth", film->peak_depth);
        dn_json_number(json, "mean_iterations", film->iterations / fmax(film->steps, 1));
        dn_json_number(json, "most_iterations", film->max_iterations);
        if (film->last.adhesive_area > 0)
            put_adhesive(json, film);
        dn_json_open(json, "touched", '[');
        for (int other = 0; other < object_count(self); other++) {
            if (film->touched[other].until == 0)
                continue;
            dn_json_open(json, NULL, '{');
            dn_json_string(json, "object", self->objects[other].name);
            dn_json_numbers(json, "force", film->touched[other].force, 3);
            dn_json_number(json, "last_touched_at", film->touched[other].until);
            dn_json_close(json, '}');
        }
        dn_json_close(json, ']');
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

void print_films(const scene_run *self)
{
    for (int i = 0; i < self->film_count && i < MAX_FILM_LINES; i++) {
        film_result all = {0};
        for (int world = 0; world < self->options.worlds; world++) {
            const film_result *film = &self->results[world].films[i];
            all.peak_stretch = fmax(all.peak_stretch, film->peak_stretch);
            all.peak_depth = fmax(all.peak_depth, film->peak_depth);
            all.max_iterations = fmax(all.max_iterations, film->max_iterations);
            all.iterations += film->iterations;
            all.steps += film->steps;
        }
        fprintf(self->screen->out,
                "  %s: peak stretch %.2g%%, peak depth %.2g mm; %.1f iterations a step, %.0f at most\n",
                self->objects[self->first_film + i].name, 100 * all.peak_stretch, 1e3 * all.peak_depth,
                all.iterations / fmax(all.steps, 1), all.max_iterations);
        print_adhesive(self, i);
    }
    if (self->film_count > MAX_FILM_LINES)
        fprintf(self->screen->out, "  %d more films; see " DN_SUMMARY_FILE "\n",
                self->film_count - MAX_FILM_LINES);
}
