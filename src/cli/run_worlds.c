#include "cli/run_worlds.h"

#include "cli/run_films.h"
#include "cli/scene_run.h"
#include "core/math/vec3.h"
#include "formats/text/setting_text.h"

#include <float.h>

/* Step times are counted in bins 0.3% wide, from 1 ns up, which take the same room however long the run. */
enum {
    BINS_AN_OCTAVE = 256,
    BIN_COUNT = 40 * BINS_AN_OCTAVE,
    SPREAD_DIGITS = 12
};

static const double poll_interval = 0.01; /* s */

typedef struct batch {
    scene_run *run;
    uint64_t *bins[DN_MAX_THREADS];
    atomic_int finished;
} batch;

/* Rounded in decimal, so that the value in the summary gives the same world when it is set alone. */
double spread_value(dn_context *context, const scene_run *self, const spread *range, int world)
{
    static const dn_parameter any = {.type = DN_PARAMETER_NUMBER, .low = -DBL_MAX, .high = DBL_MAX};
    int last = self->options.worlds - 1;
    char text[DN_REAL_TEXT_SIZE + 1];
    text[dn_format_real(text, (range->low * (last - world) + range->high * world) / last, SPREAD_DIGITS)] =
        '\0';
    dn_setting setting = {0};
    dn_setting_from_text(context, &any, text, 0, &setting);
    return setting.numbers[0];
}

dn_scene_change *world_changes(dn_context *context, const scene_run *self, int world)
{
    dn_scene_change *changes =
        dn_duplicate(context, self->changes, (size_t)self->sets->count, sizeof *changes);
    for (int i = 0; i < self->spreads.count; i++) {
        const spread *range = &self->spreads.items[i];
        changes[range->change].text = NULL;
        changes[range->change].number = spread_value(context, self, range, world);
    }
    return changes;
}

dn_scene_world *create_world(dn_context *context, scene_run *self, int world)
{
    dn_scene_change *changes = world_changes(context, self, world);
    dn_scene_world *live = &self->live[dn_worker_index(context)];
    dn_error error;
    if (dn_scene_create_world(&self->file, changes, self->sets->count, live, &error) != DN_OK)
        dn_fail(context, error.status, "%s%s",
                self->spreads.count ? dn_format(context, "world %d: ", world) : "", error.message);
    dn_release(context, changes);
    return live;
}

void destroy_world(dn_scene_world *live)
{
    dn_world_destroy(live->world);
    live->world = NULL;
}

/* Adds the frames that are nearest to this many steps, and returns the number of the next. */
static size_t add_frames(dn_context *context, scene_run *self, const dn_scene_world *live, size_t steps,
                         size_t next)
{
    for (;
         next < self->frame_count && (double)next / self->options.frames < ((double)steps + 0.5) * live->step;
         next++)
        dn_add_frame(context, &self->output, live->world, next);
    return next;
}

static void step_to_end(dn_context *context, batch *all, const dn_scene_world *live, film_result *films,
                        bool records)
{
    scene_run *self = all->run;
    uint64_t *bins = all->bins[dn_worker_index(context)];
    size_t frames = 0;
    if (records) {
        dn_output_hand_to(context, &self->output);
        dn_put_trace_header(self->trace, live->world);
        frames = add_frames(context, self, live, 0, frames);
        self->movie = dn_movie_start(context, live->world, live->steps);
        self->history = dn_history_start(context, live->world, live->steps, live->step);
    }
    double next_poll = 0;
    bool is_valid = true;
    for (size_t step = 1; step <= live->steps && is_valid; step++) {
        double start = wall_seconds();
        is_valid = dn_world_step(live->world) != DN_HEALTH_INVALID;
        double end = wall_seconds();
        bins[(int)dn_clamp(BINS_AN_OCTAVE * log2(1 + 1e9 * (end - start)), 0, BIN_COUNT - 1)]++;
        if (is_valid)
            tally_films(self, live->world, films);
        if (records) {
            dn_put_trace_row(self->trace, live->world, (double)step * live->step);
            dn_movie_follow(self->movie, live->world, step);
            dn_history_follow(context, self->history, live->world, step, end - start);
        }
        if (records && is_valid)
            frames = add_frames(context, self, live, step, frames);
        if (end < next_poll)
            continue;
        next_poll = end + poll_interval;
        dn_progress(context, "stepping",
                    (all->finished + (double)step / (double)live->steps) / self->options.worlds);
    }
    if (records) {
        self->frame_count = frames;
        dn_movie_end(self->movie, live->world);
    }
}

/* Each gripper with each carton, and with each body that it ever held. `grasps` may be NULL. */
static int list_grasps(const scene_run *self, const dn_world *world, grasp_result *grasps)
{
    int objects = (int)dn_world_object_count(world), count = 0;
    for (int gripper = 0; gripper < objects; gripper++) {
        dn_grasp_state state = {.size = sizeof state};
        for (int object = 0; dn_world_get_grasp(world, gripper, object, &state); object++) {
            if (self->objects[object].kind != DN_OBJECT_CARTON && isnan(state.held_at))
                continue;
            if (grasps)
                grasps[count] = (grasp_result){gripper, object, state};
            count++;
        }
    }
    return count;
}

static void run_world(dn_context *context, int index, void *argument)
{
    batch *all = argument;
    scene_run *self = all->run;
    dn_scene_world *live = create_world(context, self, index);
    film_result *films = start_film_results(context, self);
    step_to_end(context, all, live, films, index == 0);
    world_result *result = &self->results[index];
    *result = (world_result){.time = dn_world_time(live->world),
                             .step = live->step,
                             .health.size = sizeof result->health,
                             .grasp_count = list_grasps(self, live->world, NULL),
                             .films = films};
    dn_world_get_health(live->world, &result->health);
    result->grasps = DN_NEW(context, grasp_result, result->grasp_count);
    list_grasps(self, live->world, result->grasps);
    destroy_world(live);
    all->finished++;
}

static double percentile(const uint64_t *bins, uint64_t total, double share)
{
    int bin = 0;
    for (uint64_t seen = bins[0]; (double)seen < share * (double)total; seen += bins[bin])
        bin++;
    return 1e-9 * exp2((bin + 0.5) / BINS_AN_OCTAVE);
}

void run_worlds(dn_context *context, scene_run *self)
{
    batch all = {.run = self};
    uint64_t *bins = DN_NEW(context, uint64_t, BIN_COUNT);
    for (int i = 0; i < dn_worker_count(context); i++)
        all.bins[i] = DN_NEW(context, uint64_t, BIN_COUNT);
    self->results = DN_NEW(context, world_result, self->options.worlds);
    dn_parallel_for(context, self->options.worlds, run_world, &all);
    dn_output_hand_to(context, &self->output);
    for (int i = 0; i < dn_worker_count(context); i++)
        for (int bin = 0; bin < BIN_COUNT; bin++) {
            bins[bin] += all.bins[i][bin];
            self->steps += all.bins[i][bin];
        }
    self->median_step = percentile(bins, self->steps, 0.5);
    self->slow_step = percentile(bins, self->steps, 0.99);
    for (int i = 0; i < self->options.worlds; i++)
        self->has_invalid = self->has_invalid || self->results[i].health.worst == DN_HEALTH_INVALID;
}

const char *world_title(dn_context *context, const scene_run *self, int index)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_put_format(&text, "world %d", index);
    for (int i = 0; i < self->spreads.count; i++)
        dn_put_format(&text, "%s%s=%g%s", i == 0 ? " (" : ", ",
                      self->changes[self->spreads.items[i].change].path,
                      spread_value(context, self, &self->spreads.items[i], index),
                      i + 1 == self->spreads.count ? ")" : "");
    return dn_writer_text(&text);
}
