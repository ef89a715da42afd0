#include "jobs/run_observers.h"

#include "formats/trace/file.h"

typedef struct film_tally {
    const dn_run_result *run;
    dn_film_summary *films;
} film_tally;

typedef struct frame_series {
    size_t *written, planned;
    double rate;
    dn_output *output;
} frame_series;

static void tally_films(dn_context *context, dn_observed_step step, void *tally)
{
    (void)context;
    const dn_run_result *self = ((film_tally *)tally)->run;
    const dn_world *world = step.live->world;
    for (int i = 0; i < self->film_count && step.number > 0 && step.is_valid; i++) {
        dn_film_summary *film = &((film_tally *)tally)->films[i];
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
        for (int other = 0; other < self->first_film + self->film_count; other++) {
            double *force = film->touched[other].force;
            if (other != own && dn_world_get_film_wrench(world, own, other, force, NULL) &&
                (force[0] != 0 || force[1] != 0 || force[2] != 0))
                film->touched[other].until = dn_world_time(world);
        }
    }
}

dn_observer dn_film_observer(dn_context *context, const dn_run_result *run, dn_world_result *world)
{
    world->films = DN_NEW(context, dn_film_summary, run->film_count);
    for (int i = 0; i < run->film_count; i++)
        world->films[i].touched = DN_NEW(context, dn_contacted_object, run->first_film + run->film_count);
    return (dn_observer){tally_films,
                         dn_duplicate(context, &(film_tally){run, world->films}, 1, sizeof(film_tally))};
}

static void write_trace(dn_context *context, dn_observed_step step, void *trace)
{
    (void)context;
    if (step.number == 0)
        dn_put_trace_header(trace, step.live->world);
    else
        dn_put_trace_row(trace, step.live->world, (double)step.number * step.live->step);
}

dn_observer dn_trace_observer(dn_context *context, dn_output *output)
{
    return (dn_observer){write_trace, dn_output_add_log(context, output, DN_TRACE_FILE)};
}

static void record_for_page(dn_context *context, dn_observed_step step, void *state)
{
    dn_run_result *run = state;
    const dn_scene_world *live = step.live;
    if (step.number == 0) {
        run->movie = dn_movie_start(context, live->world, live->steps);
        run->history = dn_history_start(context, live->world, live->steps, live->step);
        return;
    }
    dn_movie_follow(run->movie, live->world, step.number);
    dn_history_follow(context, run->history, live->world, step.number, step.seconds);
    if (step.number == live->steps || !step.is_valid)
        dn_movie_end(run->movie, live->world);
}

dn_observer dn_page_observer(dn_run_result *run)
{
    return (dn_observer){record_for_page, run};
}

/* Takes the frames that are nearest to this step. */
static void take_frames(dn_context *context, dn_observed_step step, void *state)
{
    const frame_series *self = state;
    double until = ((double)step.number + 0.5) * step.live->step;
    for (size_t *next = self->written;
         step.is_valid && *next < self->planned && (double)*next / self->rate < until; ++*next)
        if (self->output)
            dn_add_frame(context, self->output, step.live->world, *next);
}

dn_observer dn_frame_observer(dn_context *context, dn_run_result *run, double rate, dn_output *output)
{
    frame_series series = {&run->frame_count, run->frame_count, rate, output};
    run->frame_count = 0;
    return (dn_observer){take_frames, dn_duplicate(context, &series, 1, sizeof series)};
}
