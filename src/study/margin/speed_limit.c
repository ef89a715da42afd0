/* Searches for the speed limit by upward scans. Resonance and wear make holding non-monotonic in speed, so
 * bisection could pass over a failure. Each scan ends at its first failure, and discards what other threads
 * tried beyond it. */
#include "study/margin/speed_limit.h"

#include "core/base/threads.h"
#include "sim/dynamics/world.h"
#include "sim/model/parameters.h"
#include "study/margin/grasp_failure.h"

#include <stdlib.h>

#define MIN_FACTOR 0.125
#define PATIENCE 0.1 /* after a loss, s; longer than a grasp has to mend */

enum {
    REFINEMENTS = 2,
    PARTS = 4 /* into which each cuts the last interval */
};

typedef struct search_state {
    const dn_speed_search *search;
    dn_played_span span; /* at a factor of 1 */
    double step;         /* s */
    void *state;         /* just before the first trajectory starts, which all trials share */
    size_t state_size;
    int picks; /* the grasps that a trial must make */
    dn_speed_trial batch[DN_MAX_THREADS];
    dn_speed_limit result;
} search_state;

double dn_world_played_speed(const dn_world *world, int object)
{
    const dn_playback *playback = &world->objects[object].drive.playback;
    return playback->path.count > 0 ? playback->speed : 0;
}

dn_played_span dn_world_played_span(const dn_world *world)
{
    dn_played_span span = {INFINITY, -INFINITY, INFINITY, 0};
    for (int i = world->solid_count; i < world->rigid_count; i++) {
        const dn_drive *drive = &world->objects[i].drive;
        double speed = dn_world_played_speed(world, i);
        if (speed > 0)
            span = (dn_played_span){dn_min(span.start, drive->playback.start),
                                    dn_max(span.end, dn_drive_end(drive)), dn_min(span.slowest, speed),
                                    dn_max(span.fastest, speed)};
    }
    return span;
}

static dn_world *begin_world(dn_context *context, const search_state *self, double factor)
{
    dn_world **world = &self->search->live[dn_worker_index(context)];
    self->search->create(context, factor, world, self->search->argument);
    dn_error error;
    if (self->state && dn_world_restore(*world, self->state, self->state_size, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    return *world;
}

static void end_world(dn_context *context, const search_state *self)
{
    dn_world **world = &self->search->live[dn_worker_index(context)];
    dn_world_destroy(*world);
    *world = NULL;
}

static bool advance(dn_context *context, dn_world *world)
{
    dn_poll(context);
    return dn_world_step(world) != DN_HEALTH_INVALID;
}

/* Counts the grasps of the grippers with trajectories, and gives the trial the first that was lost. */
static int survey_grasps(const dn_world *world, dn_speed_trial *trial)
{
    int picks = 0;
    trial->outcome = DN_SPEED_HELD;
    trial->time = NAN;
    trial->gripper = trial->object = -1;
    for (int gripper = world->solid_count; gripper < world->rigid_count; gripper++) {
        dn_gripper_state tool = {.size = sizeof tool};
        dn_grasp_state grasp = {.size = sizeof grasp};
        if (dn_world_played_speed(world, gripper) == 0)
            continue;
        dn_world_get_gripper(world, gripper, &tool);
        trial->slip = dn_max(trial->slip, tool.slip);
        for (int object = 0; dn_world_get_grasp(world, gripper, object, &grasp); object++) {
            picks += !isnan(grasp.held_at);
            if (isnan(grasp.lost_at) || grasp.lost_at >= trial->time)
                continue;
            trial->outcome = DN_SPEED_LOST;
            trial->time = grasp.lost_at;
            trial->gripper = gripper;
            trial->object = object;
        }
    }
    return picks;
}

/* A loss is put down to what the cups showed in the step that it came. */
static void watch_cups(const dn_world *world, dn_grasp_failure_monitor *watches, dn_speed_trial *trial)
{
    for (int gripper = world->solid_count; gripper < world->rigid_count; gripper++) {
        dn_grasp_failure_monitor *watch = &watches[gripper - world->solid_count];
        dn_grasp_monitor_update(watch, world);
        if (gripper == trial->gripper && trial->time == dn_world_time(world)) {
            trial->kind = watch->kind;

            trial->first_cup = dn_first_cup_off(watch->cups, watch->cup_count, INFINITY);
        }
    }
    if (trial->outcome != DN_SPEED_LOST) {
        trial->kind = NULL;
        trial->first_cup = -1;
    }
}

/* Returns how many grasps it made. */
static int run_trial(dn_context *context, const search_state *self, dn_speed_trial *trial)
{
    dn_world *world = begin_world(context, self, trial->factor);
    /* The trial plays as much of the motion as the run has, and waits as long after it. */
    double duration = self->search->duration,
           end = duration >= self->span.end
                     ? dn_world_played_span(world).end + (duration - self->span.end)
                     : self->span.start + (duration - self->span.start) / trial->factor;
    int picks = survey_grasps(world, trial), grippers = world->rigid_count - world->solid_count;
    dn_grasp_failure_monitor *watches = DN_NEW(context, dn_grasp_failure_monitor, grippers);
    for (int i = 0; i < grippers; i++)
        watches[i] = dn_grasp_monitor_start(context, world, world->solid_count + i);
    bool is_valid = true;
    while (is_valid && dn_world_time(world) < end - 1e-6 * self->step &&
           !(dn_world_time(world) > trial->time + PATIENCE + self->step)) {
        is_valid = advance(context, world);
        picks = survey_grasps(world, trial);
        watch_cups(world, watches, trial);
    }
    for (int i = 0; i < grippers; i++)
        dn_release(context, watches[i].cups);
    dn_release(context, watches);
    if (trial->outcome == DN_SPEED_HELD && !is_valid) {
        trial->outcome = DN_SPEED_INVALID;
        trial->time = dn_world_time(world);
    }
    if (trial->outcome == DN_SPEED_HELD && picks < self->picks)
        trial->outcome = DN_SPEED_MISSED;
    end_world(context, self);
    return picks;
}

static void run_batched(dn_context *context, int index, void *argument)
{
    search_state *self = argument;
    run_trial(context, self, &self->batch[index]);
}

/* Rounds to four digits, so that the factor that is printed is the one that was tried. */
static dn_speed_trial trial_at(double factor)
{
    double scale = factor < 1 ? 1e4 : factor < 10 ? 1e3 : 1e2;
    return (dn_speed_trial){.factor = round(factor * scale) / scale, .first_cup = -1};
}

/* Scans from `*low`, which holds, toward `*high`. If it finds a failure, it moves the two to either side of
 * it. */
static void scan(dn_context *context, search_state *self, double *low, double *high, int parts,
                 bool tries_high)
{
    double from = *low, ratio = *high / *low;
    for (int part = 1; part < parts + tries_high;) {
        int count = 0, first = part;
        for (; count < dn_worker_count(context) && part < parts + tries_high; part++)
            self->batch[count++] = trial_at(from * pow(ratio, (double)part / parts));
        dn_progress(context, "trying other speeds", (double)first / (parts + 1));
        dn_parallel_for(context, count, run_batched, self);
        for (const dn_speed_trial *trial = self->batch; trial < self->batch + count; trial++) {
            DN_PUSH(context, self->result.trials, *trial);
            *(trial->outcome == DN_SPEED_HELD ? low : high) = trial->factor;
            if (trial->outcome != DN_SPEED_HELD)
                return;
        }
    }
}

static bool holds_at(dn_context *context, search_state *self, double factor)
{
    dn_speed_trial trial = trial_at(factor);
    self->picks = (int)dn_max(self->picks, run_trial(context, self, &trial));
    DN_PUSH(context, self->result.trials, trial);
    return trial.outcome == DN_SPEED_HELD;
}

static bool prepare(dn_context *context, search_state *self)
{
    dn_world *world = begin_world(context, self, 1);
    self->span = dn_world_played_span(world);
    self->step = world->substep * world->substeps;
    bool is_played = self->span.start < self->search->duration;
    while (is_played && dn_world_time(world) + 2 * self->step < self->span.start && advance(context, world))
        continue;
    self->state_size = dn_world_state_size(world);
    self->state = dn_allocate(context, self->state_size, 1);
    dn_world_save(world, self->state, self->state_size, NULL);
    end_world(context, self);
    return is_played;
}

static int by_factor(const void *a, const void *b)
{
    double first = ((const dn_speed_trial *)a)->factor, second = ((const dn_speed_trial *)b)->factor;
    return (first > second) - (first < second);
}

static void search_factors(dn_context *context, search_state *self)
{
    bool is_thorough = self->search->is_thorough;
    double low = 1, high = dn_min(is_thorough ? 32 : 4, floor(DN_MAX_PLAYBACK_SPEED / self->span.fastest));
    bool holds = self->result.holds = holds_at(context, self, 1);
    for (; !holds; holds = low < high && holds_at(context, self, low)) {
        high = low;
        if (low / 2 < dn_max(MIN_FACTOR, DN_MIN_PLAYBACK_SPEED / self->span.slowest))
            break;
        low /= 2;
    }
    if (holds && low < high)
        scan(context, self, &low, &high, (int)ceil(log(high / low) / log(is_thorough ? 1.04 : 1.2)),
             self->result.holds);
    for (int pass = 0; pass < REFINEMENTS && low < high; pass++)
        scan(context, self, &low, &high, PARTS, false);
    dn_speed_trial *trials = self->result.trials.items;
    qsort(trials, (size_t)self->result.trials.count, sizeof *trials, by_factor);
    for (int i = 0; i < self->result.trials.count && !self->result.failure; i++)
        *(trials[i].outcome == DN_SPEED_HELD ? &self->result.fastest : &self->result.failure) = &trials[i];
    for (const dn_speed_trial *trial = trials;
         self->result.fastest && trial <= self->result.fastest && trial->slip <= DN_SLIDE; trial++)
        self->result.unslid = trial;
}

dn_speed_limit dn_find_speed_limit(dn_context *context, const dn_speed_search *search)
{
    search_state self = {.search = search, .picks = 1};
    if (prepare(context, &self))
        search_factors(context, &self);
    dn_release(context, self.state);
    return self.result;
}
