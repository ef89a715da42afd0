/* Builds the world that replays a log, steps it, and samples its virtual sensors. */
#include "study/calibrate/replay.h"

#include "sim/carton/parameters.h"
#include "study/margin/smoothing.h"

#include <string.h>

#define SETTLING_TIME 0.5      /* between the scene's drive and a log that begins held, s */
#define FIRST_MOMENTS 0.1      /* each sensor should give a reading this early in a log, s */
#define FINAL_MOMENTS 0.1      /* before a loss, which small errors change too much to compare, s */
#define OVERTIME 0.06          /* past a log's end, for a loss to be confirmed, s */
#define COARSEST_SUBSTEP 0.002 /* s */
#define EARLIEST 1e-6          /* a pose before this is at the start, s */
#define HELD_VACUUM 5000       /* Pa */

enum {
    FINER_SUBSTEPS = 3,
    FINER_MODES = 2,
    MAX_MODES = 9,
    POLL_INTERVAL = 256 /* steps */
};

/* The valve moved between two rows. A trace shows it one step late, so a longer gap is split in that light.
 */
static void list_valve_events(dn_context *context, dn_replay *replay, double step)
{
    const dn_log *log = replay->log;
    for (int row = 0, last = -1; log->valve && row < log->row_count; row++) {
        if (isnan(log->valve[row]))
            continue;
        if (last < 0 || log->valve[row] != log->valve[last]) {
            double time =
                last < 0 ? 0 : dn_max(log->times[last], (log->times[last] + log->times[row] - step) / 2);
            DN_PUSH(context, replay->valve, (dn_vacuum_event){time, (dn_vacuum)log->valve[row]});
        }
        last = row;
    }
}

/* It begins with the tool at rest, at time 0. */
static void list_motion(dn_context *context, dn_replay *replay)
{
    const dn_log *log = replay->log;
    dn_smoothed poses =
        dn_smooth_poses(context, log->name, log->tool, log->tool_count, replay->rig->smoothing);
    replay->cutoff = poses.cutoff;
    if (poses.samples[0].time > EARLIEST)
        DN_PUSH(context, replay->motion, (dn_pose_sample){0, poses.samples[0].pose});
    for (int i = 0; i < poses.count; i++)
        DN_PUSH(context, replay->motion, poses.samples[i]);
}

dn_replay dn_replay_plan(dn_context *context, const dn_log *log, const dn_rig *rig, double step)
{
    dn_replay replay = {.log = log,
                        .rig = rig,
                        .placing = log->tool_count > 0 ? DN_PLACING_AUTO : DN_PLACING_SCENE,
                        .end = dn_min(log->times[log->row_count - 1], rig->window[1]),
                        .lost_at = log->lost_at,
                        .has_outcome = log->has_outcome && rig->carton};
    if (replay.end < log->times[log->row_count - 1] && isnan(log->lost_at))
        replay.has_outcome = false;
    if (!log->has_outcome || log->lost_at > rig->window[1])
        replay.lost_at = INFINITY;
    replay.signals =
        dn_signals_of(context, log, rig->window[0], fmin(replay.end, replay.lost_at - FINAL_MOMENTS), step);
    if (replay.signals.list.count == 0 && !replay.has_outcome)
        dn_fail(
            context, DN_INVALID_INPUT,
            "%s has nothing to compare from %g to %g s; it needs a wrench, a pressure, the carton's pose or "
            "whether the grasp held. Name a column with --column, or widen --from and --to",
            log->name, rig->window[0], replay.end);
    if (log->tool_count > 0)
        list_motion(context, &replay);
    list_valve_events(context, &replay, step);
    return replay;
}

dn_beginning dn_replay_beginning(const dn_replay *replay)
{
    const dn_log *log = replay->log;
    dn_beginning beginning = DN_BEGINNING_UNKNOWN;
    for (const dn_channel *channel = log->channels; channel < log->channels + log->channel_count; channel++) {
        if (channel->kind != DN_CHANNEL_CUP)
            continue;
        int row = 0; /* a slower sensor leaves its first cells empty */
        while (row + 1 < log->row_count && isnan(channel->values[row]) &&
               log->times[row + 1] < log->times[0] + FIRST_MOMENTS)
            row++;
        if (channel->values[row] > HELD_VACUUM)
            return DN_BEGINS_HELD;
        if (!isnan(channel->values[row]))
            beginning = DN_BEGINS_FREE;
    }
    return beginning;
}

/* The scene's own events stand until the log begins, and throughout if it does not record the valve. */
static void merge_valve(dn_context *context, const dn_replay *replay, double begins, double origin,
                        dn_gripper_def *tool)
{
    DN_LIST(dn_vacuum_event) events = {0};
    bool is_replaced = replay->valve.count > 0 || replay->placing == DN_PLACING_HELD;
    for (size_t i = 0; i < tool->vacuum_count; i++)
        if (!is_replaced || tool->vacuum[i].time < begins)
            DN_PUSH(context, events, tool->vacuum[i]);
    for (const dn_vacuum_event *event = replay->valve.items;
         event < replay->valve.items + replay->valve.count; event++)
        DN_PUSH(context, events, (dn_vacuum_event){dn_max(event->time + origin, begins), event->vacuum});
    tool->vacuum = events.items;
    tool->vacuum_count = (size_t)events.count;
}

static void keep_rotation(dn_context *context, const dn_gripper_def *tool, dn_trajectory_def *trajectory)
{
    dn_pose_sample *samples =
        dn_duplicate(context, trajectory->samples, trajectory->sample_count, sizeof *samples);
    for (size_t i = 0; i < trajectory->sample_count; i++)
        dn_quaternion_from_degrees(v3_load(tool->rotation), samples[i].pose.orientation);
    trajectory->samples = samples;
}

/* Returns the stage's origin. */
static double direct_tool(dn_context *context, const dn_replay *replay, dn_gripper_def *tool)
{
    double begins = 0, origin = 0;
    if (replay->placing != DN_PLACING_SCENE) {
        dn_trajectory_def *trajectory = DN_NEW(context, dn_trajectory_def, 1);
        dn_trajectory_def_init(trajectory, sizeof *trajectory);
        int skipped = 0;
        if (replay->placing == DN_PLACING_HELD) {
            begins = (tool->drive_count > 0 ? tool->drive[tool->drive_count - 1].time : 0) + SETTLING_TIME;
            skipped = replay->log->tool[0].time > EARLIEST;
            origin = begins - replay->motion.items[skipped].time;
        }
        trajectory->samples = replay->motion.items + skipped;
        trajectory->sample_count = (size_t)(replay->motion.count - skipped);
        if (!replay->log->has_tool_turn && replay->placing == DN_PLACING_ABSOLUTE)
            keep_rotation(context, tool, trajectory);
        trajectory->start = begins;
        trajectory->relative = replay->placing != DN_PLACING_ABSOLUTE;
        tool->trajectory = trajectory;
        tool->chirp = NULL;
    }
    merge_valve(context, replay, begins, origin, tool);
    return origin;
}

static void refine(dn_context *context, dn_world_def *def)
{
    def->substep = dn_min(def->substep, def->step) / FINER_SUBSTEPS;
    const dn_carton_def **cartons = DN_NEW(context, const dn_carton_def *, def->carton_count);
    for (size_t i = 0; i < def->carton_count; i++) {
        dn_carton_def *carton = dn_duplicate(context, def->cartons[i], 1, sizeof *carton);
        carton->modes = (int)dn_min(carton->modes + FINER_MODES, MAX_MODES);
        cartons[i] = carton;
    }
    def->cartons = cartons;
}

void dn_replay_stage(dn_context *context, const dn_replay *replay, const dn_world_def *scene,
                     dn_fidelity fidelity, dn_stage *stage)
{
    dn_refuse_meshed_cartons(context, scene->cartons, scene->carton_count);
    dn_world_def def = *scene;
    *stage = (dn_stage){.step = def.step, .gravity = v3_load(def.gravity)};
    const dn_gripper_def **tools = DN_NEW(context, const dn_gripper_def *, def.gripper_count);
    for (size_t i = 0; i < def.gripper_count; i++) {
        dn_gripper_def *tool = dn_duplicate(context, def.grippers[i], 1, sizeof *tool);
        if (strcmp(tool->name, replay->rig->gripper) == 0)
            stage->origin = direct_tool(context, replay, tool);
        tools[i] = tool;
    }
    def.grippers = tools;
    if (fidelity == DN_FINER)
        refine(context, &def);
    if (fidelity == DN_COARSER && def.film_count == 0)
        def.substep = dn_max(def.substep, dn_min(2 * def.substep, COARSEST_SUBSTEP));
    dn_error error;
    dn_run_def run = dn_inner_run(dn_run_of(context));
    if (dn_world_create(&def, &run, &stage->world, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
}

typedef struct player {
    const dn_replay *replay;
    const dn_stage *stage;
    int tool, carton;
    quat start;
    vec3 centre, velocity; /* the tool's centre of mass, a step ago */
    double highest_seal;
} player;

static dn_placement place_of(const dn_world *world, int object)
{
    dn_object_state state = {.size = sizeof state, .pose.orientation[0] = 1};
    dn_world_get_object(world, object, &state);
    return dn_placement_of_pose(&state.pose);
}

/* Returns the weight and the inertial force of the tool as a point mass, in its own frame. */
static vec3 tool_load(player *self, dn_placement tool)
{
    const dn_rig *rig = self->replay->rig;
    vec3 centre = v3_add(tool.position, q_rotate(tool.rotation, v3_load(rig->tool_centre))),
         velocity = v3_scale(v3_sub(centre, self->centre), 1 / self->stage->step),
         acceleration = v3_scale(v3_sub(velocity, self->velocity), 1 / self->stage->step);
    self->centre = centre;
    self->velocity = velocity;
    return q_rotate(q_inverse(tool.rotation),
                    v3_scale(v3_sub(self->stage->gravity, acceleration), rig->tool_mass));
}

static void read_sensors(player *self, double *readings)
{
    const dn_world *world = self->stage->world;
    const dn_replay *replay = self->replay;
    dn_gripper_state gripper = {.size = sizeof gripper};
    dn_world_get_gripper(world, self->tool, &gripper);
    dn_placement tool = place_of(world, self->tool), carton = place_of(world, self->carton);
    vec3 load = tool_load(self, tool), vectors[DN_SIGNAL_KINDS] = {0};
    if (replay->placing == DN_PLACING_SCENE)
        tool = (dn_placement){.rotation.w = 1};
    if (dn_world_time(world) <= dn_max(self->stage->origin + replay->log->times[0], 0))
        self->start = dn_relative_orientation(tool.rotation, carton.rotation);
    vectors[DN_SIGNAL_FORCE] = v3_add(v3_load(gripper.force), load);
    vectors[DN_SIGNAL_TORQUE] =
        v3_add(v3_load(gripper.torque), v3_cross(v3_load(replay->rig->tool_centre), load));
    vectors[DN_SIGNAL_TRANSLATION] = v3_sub(carton.position, tool.position);
    vectors[DN_SIGNAL_ROTATION] = dn_relative_rotation_since(tool.rotation, carton.rotation, self->start);
    for (int i = 0; i < replay->signals.list.count; i++) {
        const dn_signal *signal = &replay->signals.list.items[i];
        dn_cup_state cup = {.size = sizeof cup};
        if (signal->kind == DN_SIGNAL_CUP)
            readings[i] = dn_world_get_cup(world, self->tool, (size_t)signal->index, &cup) ? cup.vacuum : NAN;
        else
            readings[i] = signal->kind == DN_SIGNAL_MANIFOLD ? gripper.manifold_vacuum
                                                             : vectors[signal->kind].at[signal->index];
    }
}

static void follow_grasp(player *self, double time, dn_replay_result *outcome)
{
    const dn_world *world = self->stage->world;
    dn_grasp_state grasp = {.size = sizeof grasp};
    if (!dn_world_get_grasp(world, self->tool, self->carton, &grasp))
        return;
    outcome->lost_at = isnan(grasp.lost_at) ? INFINITY : grasp.lost_at - self->stage->origin;
    if (!grasp.held || time < self->replay->log->times[0])
        return;
    outcome->was_held = true;
    if (!self->replay->has_outcome || self->replay->lost_at == INFINITY)
        return;
    double seal = 0;
    dn_cup_state cup = {.size = sizeof cup};
    for (size_t i = 0; dn_world_get_cup(world, self->tool, i, &cup); i++)
        seal += cup.seal;
    self->highest_seal = dn_max(self->highest_seal, seal);
    if (self->highest_seal > 0)
        outcome->least_seal = dn_min(outcome->least_seal, seal / self->highest_seal);
}

dn_replay_result dn_replay_run(dn_context *context, const dn_replay *replay, const dn_stage *stage,
                               double delay, dn_watcher watcher, double *predicted)
{
    const dn_signals *signals = &replay->signals;
    const dn_rig *rig = replay->rig;
    player self = {.replay = replay,
                   .stage = stage,
                   .tool = dn_world_find(stage->world, rig->gripper),
                   .carton = rig->carton ? dn_world_find(stage->world, rig->carton) : -1};
    dn_placement tool = place_of(stage->world, self.tool);
    self.centre = v3_add(tool.position, q_rotate(tool.rotation, v3_load(rig->tool_centre)));
    int count = signals->list.count, *done = DN_NEW(context, int, count);
    double *before = DN_NEW(context, double, count), *now = DN_NEW(context, double, count);
    for (int i = 0; i < signals->times.count; i++)
        predicted[i] = NAN;
    dn_replay_result outcome = {.lost_at = INFINITY, .least_seal = 1};
    read_sensors(&self, now);
    if (watcher.see)
        watcher.see(context, stage, 0, watcher.user);
    double last = replay->end + dn_max(-delay, 0) + OVERTIME, time = -stage->origin;
    for (int step = 1; time <= last && dn_world_step(stage->world) != DN_HEALTH_INVALID; step++) {
        time = step * stage->step - stage->origin;
        memcpy(before, now, (size_t)count * sizeof *now);
        read_sensors(&self, now);
        for (int i = 0; i < count; i++) {
            const dn_signal *signal = &signals->list.items[i];
            for (int at = signal->first + done[i];
                 done[i] < signal->count && signals->times.items[at] - delay <= time; done[i]++, at++) {
                double age = dn_min((time + delay - signals->times.items[at]) / stage->step, 1);
                predicted[at] = now[i] + age * (before[i] - now[i]);
            }
        }
        follow_grasp(&self, time, &outcome);
        if (watcher.see)
            watcher.see(context, stage, (size_t)step, watcher.user);
        if ((time > outcome.lost_at + OVERTIME && time > replay->lost_at) ||
            (replay->ends_once_held && outcome.was_held))
            break;
        if (step % POLL_INTERVAL == 0)
            dn_poll(context);
    }
    dn_health health = {.size = sizeof health};
    dn_world_get_health(stage->world, &health);
    outcome.health = health.worst;
    if (outcome.lost_at > replay->end)
        outcome.lost_at = INFINITY;
    dn_release(context, done);
    dn_release(context, before);
    dn_release(context, now);
    return outcome;
}
