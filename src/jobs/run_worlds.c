#include "jobs/run_worlds.h"

#include "core/base/clock.h"
#include "core/math/vec3.h"
#include "formats/text/setting_text.h"
#include "jobs/run_observers.h"

#include <float.h>

/* Step times are counted in bins 0.3% wide, from 1 ns up, which take the same room however long the run. */
enum {
    BINS_AN_OCTAVE = 256,
    BIN_COUNT = 40 * BINS_AN_OCTAVE,
    SPREAD_DIGITS = 12,
    MAX_OBSERVERS = 4
};

static const double poll_interval = 0.01; /* s */

typedef struct batch {
    dn_run_job *run;
    uint64_t *bins[DN_MAX_THREADS];
    atomic_int finished;
} batch;

/* Rounded in decimal, so that the value in the summary gives the same world when it is set alone. */
static double spread_value(dn_context *context, const dn_run_job *self, const dn_spread *range, int world)
{
    static const dn_parameter any = {.type = DN_PARAMETER_NUMBER, .low = -DBL_MAX, .high = DBL_MAX};
    int last = self->def->worlds - 1;
    char text[DN_REAL_TEXT_SIZE + 1];
    text[dn_format_real(text, (range->low * (last - world) + range->high * world) / last, SPREAD_DIGITS)] =
        '\0';
    dn_setting setting = {0};
    dn_setting_from_text(context, &any, text, 0, &setting);
    return setting.numbers[0];
}

dn_scene_change *dn_run_changes(dn_context *context, const dn_run_job *self, int world)
{
    dn_scene_change *changes =
        dn_duplicate(context, self->scene.changes, (size_t)self->scene.sets.count, sizeof *changes);
    for (int i = 0; i < self->spreads.count; i++) {
        const dn_spread *range = &self->spreads.items[i];
        changes[range->change].text = NULL;
        changes[range->change].number = spread_value(context, self, range, world);
    }
    return changes;
}

dn_scene_world *dn_run_create_world(dn_context *context, dn_run_job *self, int world)
{
    dn_scene_change *changes = dn_run_changes(context, self, world);
    dn_scene_world *live = &self->live[dn_worker_index(context)];
    dn_error error;
    if (dn_scene_create_world(&self->scene.file, changes, self->scene.sets.count, live, &error) != DN_OK)
        dn_fail(context, error.status, "%s%s",
                self->spreads.count ? dn_format(context, "world %d: ", world) : "", error.message);
    dn_release(context, changes);
    return live;
}

void dn_run_destroy_world(dn_scene_world *live)
{
    dn_world_destroy(live->world);
    live->world = NULL;
}

/* Returns how many. The first world alone is recorded. */
static int list_observers(dn_context *context, dn_run_job *self, int world,
                          dn_observer observers[MAX_OBSERVERS])
{
    dn_output *output = self->scene.job.has_output ? &self->scene.job.output : NULL;
    int count = 0;
    observers[count++] = dn_film_observer(context, self->result, &self->result->worlds[world]);
    if (world == 0 && output) {
        dn_output_hand_to(context, output);
        observers[count++] = dn_trace_observer(context, output);
        observers[count++] = dn_page_observer(self->result);
    }
    if (world == 0)
        observers[count++] = dn_frame_observer(context, self->result, self->def->frames, output);
    return count;
}

static void step_to_end(dn_context *context, batch *all, const dn_scene_world *live, int world)
{
    dn_observer observers[MAX_OBSERVERS];
    int count = list_observers(context, all->run, world, observers);
    uint64_t *bins = all->bins[dn_worker_index(context)];
    double next_poll = 0;
    for (dn_observed_step step = {live, .is_valid = true};;) {
        for (int i = 0; i < count; i++)
            observers[i].see(context, step, observers[i].state);
        if (step.number++ == live->steps || !step.is_valid)
            return;
        double start = dn_wall_seconds();
        step.is_valid = dn_world_step(live->world) != DN_HEALTH_INVALID;
        step.seconds = dn_wall_seconds() - start;
        bins[(int)dn_clamp(BINS_AN_OCTAVE * log2(1 + 1e9 * step.seconds), 0, BIN_COUNT - 1)]++;
        if (start + step.seconds < next_poll)
            continue;
        next_poll = start + step.seconds + poll_interval;
        dn_progress(context, "stepping",
                    (all->finished + (double)step.number / (double)live->steps) / all->run->def->worlds);
    }
}

/* Each gripper with each carton, and with each body that it ever held. `grasps` may be NULL. */
static int list_grasps(const dn_run_job *self, const dn_world *world, dn_grasp_result *grasps)
{
    int objects = (int)dn_world_object_count(world), count = 0;
    for (int gripper = 0; gripper < objects; gripper++) {
        dn_grasp_state state = {.size = sizeof state};
        for (int object = 0; dn_world_get_grasp(world, gripper, object, &state); object++) {
            if (self->result->objects[object].kind != DN_OBJECT_CARTON && isnan(state.held_at))
                continue;
            if (grasps)
                grasps[count] = (dn_grasp_result){gripper, object, state};
            count++;
        }
    }
    return count;
}

static void run_world(dn_context *context, int index, void *argument)
{
    batch *all = argument;
    dn_run_job *self = all->run;
    dn_scene_world *live = dn_run_create_world(context, self, index);
    dn_world_result *result = &self->result->worlds[index];
    *result = (dn_world_result){.values = DN_NEW(context, double, self->spreads.count),
                                .step = live->step,
                                .health.size = sizeof result->health};
    for (int i = 0; i < self->spreads.count; i++)
        result->values[i] = spread_value(context, self, &self->spreads.items[i], index);
    step_to_end(context, all, live, index);
    result->time = dn_world_time(live->world);
    dn_world_get_health(live->world, &result->health);
    result->grasp_count = list_grasps(self, live->world, NULL);
    result->grasps = DN_NEW(context, dn_grasp_result, result->grasp_count);
    list_grasps(self, live->world, result->grasps);
    dn_run_destroy_world(live);
    all->finished++;
}

static double percentile(const uint64_t *bins, uint64_t total, double share)
{
    int bin = 0;
    for (uint64_t seen = bins[0]; (double)seen < share * (double)total; seen += bins[bin])
        bin++;
    return 1e-9 * exp2((bin + 0.5) / BINS_AN_OCTAVE);
}

void dn_run_worlds(dn_context *context, dn_run_job *self)
{
    batch all = {.run = self};
    uint64_t *bins = DN_NEW(context, uint64_t, BIN_COUNT);
    for (int i = 0; i < dn_worker_count(context); i++)
        all.bins[i] = DN_NEW(context, uint64_t, BIN_COUNT);
    self->result->worlds = DN_NEW(context, dn_world_result, self->def->worlds);
    dn_parallel_for(context, self->def->worlds, run_world, &all);
    dn_output_hand_to(context, &self->scene.job.output);
    for (int i = 0; i < dn_worker_count(context); i++)
        for (int bin = 0; bin < BIN_COUNT; bin++) {
            bins[bin] += all.bins[i][bin];
            self->result->steps += all.bins[i][bin];
        }
    self->result->median_step = percentile(bins, self->result->steps, 0.5);
    self->result->slow_step = percentile(bins, self->result->steps, 0.99);
}
