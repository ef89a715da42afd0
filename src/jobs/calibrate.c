#include "jobs/calibrate.h"

#include "report/calibration.h"

#include "core/base/clock.h"
#include "formats/text/names.h"
#include "jobs/calibrate_unknowns.h"
#include "jobs/calibrate_warnings.h"
#include "report/calibration_files.h"
#include "report/calibration_plot.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define LONGEST_TIME 1e6 /* s */
#define MAX_STEPS 2e6    /* of all the logs together */
#define MAX_CELLS 1.5e8  /* samples x (3 x unknowns + 8): the numbers that a fit holds at once */

enum {
    MAX_LOGS = 1000
};

static const char *const placings[] = {"auto", "absolute", "relative", "held", NULL};

#define OPTION(field, kind) DN_FIELD(dn_calibration_options, field, kind)

const dn_parameter dn_calibration_rows[DN_CALIBRATION_ROW_COUNT] = {
    {OPTION(starts, INTEGER), .initial = {3}, .low = 1, .high = 1000, .meaning = "Places to search from"},
    {OPTION(placing, CHOICE), .choices = placings, .meaning = "Where a log's motion lies in the scene"},
    {OPTION(from, NUMBER), .unit = "s", .high = LONGEST_TIME, .meaning = "Compare each log from this time"},
    {OPTION(to, NUMBER), .unit = "s", .initial = {DN_AUTO}, .high = LONGEST_TIME, .automatic = "its end",
     .meaning = "Compare each log up to this time"},
    {OPTION(delay, NUMBER), .unit = "s", .low = -10, .high = 10,
     .meaning = "By which the sensors lag the tool's pose; --fit delay finds it"},
    {OPTION(smoothing, NUMBER), .unit = "Hz", .initial = {DN_AUTO}, .high = 1e4,
     .automatic = "from their noise", .meaning = "The cutoff for the tool's poses; 0 for none"},
    {OPTION(tool_mass, NUMBER), .unit = "kg", .high = 1000,
     .meaning = "Between the force sensor and the cups, if its weight is in the logs"},
    {OPTION(tool_centre, LENGTH), .components = 3, .unit = "m", .low = -10, .high = 10,
     .meaning = "Of that mass, in the tool's frame"},
    {OPTION(tare, SWITCH), .meaning = "Ignore a constant offset on each force and torque"},
};

typedef struct staging {
    const dn_replay *replay;
    dn_fidelity fidelity;
    dn_stage *stage;
} staging;

static void stage_in_scene(dn_context *context, const dn_scene *scene, void *argument)
{
    const staging *call = argument;
    dn_replay_stage(context, call->replay, &scene->world, call->fidelity, call->stage);
}

static dn_scene_change *changes_with(dn_context *context, const dn_calibration *self, const double *values,
                                     int *count)
{
    dn_scene_change *changes = DN_NEW(context, dn_scene_change, self->sets.count + self->model.count);
    for (*count = 0; *count < self->sets.count; ++*count)
        changes[*count] = self->changes[*count];
    for (int i = 0; i < self->model.count; i++)
        if (!self->model.unknowns[i].is_delay)
            changes[(*count)++] =
                (dn_scene_change){.path = self->model.unknowns[i].name, .number = values[i]};
    return changes;
}

static dn_status stage_replay(dn_context *context, const double *values, const dn_replay *replay,
                              dn_fidelity fidelity, dn_stage *stage, void *user, dn_error *error)
{
    dn_calibration *self = user;
    int count;
    dn_scene_change *changes = changes_with(context, self, values, &count);
    dn_status status = dn_scene_read(&self->file, changes, count, stage_in_scene,
                                     &(staging){replay, fidelity, stage}, error);
    dn_release(context, changes);
    return status;
}

/* The one that `wanted` names, or the only one. NULL if there is none. */
static const char *choose_object(dn_context *context, const dn_calibration *self, dn_texts names,
                                 const char *wanted, const char *kind)
{
    const char *path = self->file.json.path;
    if (!wanted && names.count > 1)
        dn_fail(context, DN_INVALID_INPUT, "%s has %d %ss; name the one in the logs, as in --%s %s", path,
                names.count, kind, kind, names.items[0]);
    for (int i = 0; i < names.count; i++)
        if (!wanted || strcmp(wanted, names.items[i]) == 0)
            return names.items[i];
    if (wanted)
        dn_fail(context, DN_INVALID_INPUT, "%s has no %s called \"%s\"; %s", path, kind,
                dn_name_as_label(context, wanted),
                names.count > 0 ? dn_suggest(context, wanted, names.items, names.count) : "add one");
    return NULL;
}

static void set_up_rig(dn_context *context, dn_calibration *self, const dn_world_def *world)
{
    const dn_calibration_options *options = &self->options;
    dn_texts grippers = {0}, cartons = {0};
    for (size_t i = 0; i < world->gripper_count; i++)
        DN_PUSH(context, grippers, world->grippers[i]->name);
    for (size_t i = 0; i < world->carton_count; i++)
        DN_PUSH(context, cartons, world->cartons[i]->name);
    self->rig = (dn_rig){.gripper = choose_object(context, self, grippers, self->hints.gripper, "gripper"),
                         .carton = choose_object(context, self, cartons, self->hints.carton, "carton"),
                         .tool_mass = options->tool_mass,
                         .window = {options->from, options->to == DN_AUTO ? INFINITY : options->to},
                         .smoothing = options->smoothing,
                         .tare = options->tare};
    memcpy(self->rig.tool_centre, options->tool_centre, sizeof options->tool_centre);
    if (!self->rig.gripper)
        dn_fail(context, DN_INVALID_INPUT, "%s has no gripper to calibrate; add one", self->file.json.path);
    if (self->rig.window[0] >= self->rig.window[1])
        dn_fail(context, DN_INVALID_INPUT, "--to is %g; it must be later than --from, %g s", options->to,
                options->from);
    self->hints.gripper = self->rig.gripper;
    self->hints.carton = self->rig.carton;
}

static bool is_listed(dn_texts paths, const char *path)
{
    struct stat own, other;
    for (int i = 0; i < paths.count && stat(path, &own) == 0; i++)
        if (stat(paths.items[i], &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino)
            return true;
    return false;
}

/* A pattern that matches nothing stays as it is, for the reader to refuse. */
static dn_texts expand_held_out(dn_context *context, dn_calibration *self)
{
    dn_texts paths = {0};
    for (int i = 0; i < self->held_out.count; i++) {
        struct stat found;
        const char *pattern = self->held_out.items[i];
        errno = 0;
        self->has_matches = stat(pattern, &found) != 0 && glob(pattern, 0, NULL, &self->matches) == 0;
        if (!self->has_matches && errno == ENOMEM)
            dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
        for (size_t k = 0; k < (self->has_matches ? self->matches.gl_pathc : 1); k++)
            DN_PUSH(context, paths,
                    self->has_matches ? dn_format(context, "%s", self->matches.gl_pathv[k]) : pattern);
        if (self->has_matches)
            globfree(&self->matches);
        self->has_matches = false;
    }
    return paths;
}

/* Those to fit come first. */
static dn_texts list_logs(dn_context *context, dn_calibration *self)
{
    dn_texts held_out = expand_held_out(context, self), paths = {0};
    if (self->logs.count + held_out.count > MAX_LOGS)
        dn_fail(context, DN_LIMIT_EXCEEDED, "there are %d logs; give at most %d",
                self->logs.count + held_out.count, MAX_LOGS);
    for (int i = 0; i < self->logs.count + held_out.count; i++) {
        bool is_held_out = i >= self->logs.count;
        const char *path = is_held_out ? held_out.items[i - self->logs.count] : self->logs.items[i];
        if (is_listed(paths, path))
            DN_PUSH(context, self->notes, dn_format(context, "%s is given twice, and counts once", path));
        else if (is_held_out || !is_listed(held_out, path))
            DN_PUSH(context, paths, path);
        self->fitted_count = is_held_out ? self->fitted_count : paths.count;
    }
    if (self->fitted_count == 0 && self->model.count > 0)
        dn_fail(context, DN_INVALID_INPUT, "every log is held out; leave one to fit, or add --fit none");
    return paths;
}

static int cup_count(const dn_world_def *world, const char *name)
{
    const dn_gripper_def *const *tool = world->grippers;
    while (strcmp((*tool)->name, name) != 0)
        tool++;
    return (*tool)->cup_positions ? (int)(*tool)->cup_position_count : (*tool)->cups[0] * (*tool)->cups[1];
}

static void check_log(dn_context *context, const dn_calibration *self, const dn_log *log, int cups)
{
    for (const dn_channel *channel = log->channels; channel < log->channels + log->channel_count; channel++)
        if (channel->kind == DN_CHANNEL_CUP && channel->index >= cups)
            dn_fail(
                context, DN_INVALID_INPUT,
                "%s has a pressure for cup %d, but %s in %s has cups 0 to %d; correct the scene, or map the "
                "columns with --column",
                log->name, channel->index, self->rig.gripper, self->file.json.path, cups - 1);
    if (log->carton_count > 0 && !self->rig.carton)
        dn_fail(context, DN_INVALID_INPUT, "%s has a carton's pose, but %s has no carton; add it", log->name,
                self->file.json.path);
}

static void read_logs(dn_context *context, dn_calibration *self, dn_texts paths, const dn_world_def *world)
{
    self->log_count = paths.count;
    self->replays = DN_NEW(context, dn_replay, paths.count);
    dn_log *logs = DN_NEW(context, dn_log, paths.count);
    double steps = 0, cells = 0;
    for (int i = 0; i < paths.count; i++) {
        dn_progress(context, "reading logs", 0);
        logs[i] = dn_log_read(context, paths.items[i], &self->hints, &self->notes);
        check_log(context, self, &logs[i], cup_count(world, self->rig.gripper));
        self->replays[i] = dn_replay_plan(context, &logs[i], &self->rig, world->step);
        if (self->replays[i].signals.list.count == 0 && logs[i].channel_count + logs[i].carton_count > 0)
            DN_PUSH(context, self->notes,
                    dn_format(context,
                              "%s: only its outcome is compared, since no signal lies between --from and "
                              "--to, and before the loss",
                              logs[i].name));
        steps += self->replays[i].end / world->step;
        cells +=
            self->replays[i].signals.times.count * (i < self->fitted_count ? 3.0 * self->model.count + 8 : 3);
        if (steps > MAX_STEPS || cells > MAX_CELLS)
            dn_fail(
                context, DN_LIMIT_EXCEEDED,
                "with %s, which lasts %g s, the logs are %.3g steps and the fit holds %.3g numbers; the "
                "limits are %g and %g. Check the unit of its time, shorten the logs with --to, or use fewer",
                logs[i].name, self->replays[i].end, steps, cells, MAX_STEPS, MAX_CELLS);
    }
}

static void place_log(dn_context *context, int index, void *argument)
{
    dn_calibration *self = argument;
    dn_replay *replay = &self->replays[index];
    replay->takes_hold = dn_place_replay(context, &self->model, replay, (dn_placing)self->options.placing);
}

static bool rests_on_valve_times(const dn_calibration *self, const dn_replay *replay)
{
    for (int i = 0; i < self->model.count; i++)
        if (strstr(self->model.unknowns[i].name, ".vacuum["))
            return false;
    return self->model.count > 0 && self->options.from == 0 && !replay->log->valve &&
           replay->placing != DN_PLACING_HELD && replay->signals.list.count > 0;
}

static void place_logs(dn_context *context, dn_calibration *self)
{
    static const char *const stories[] = {
        [DN_PLACING_RELATIVE] = "its motion is played from where the scene has the tool",
        [DN_PLACING_HELD] = "it is played after the scene's own drive, with the carton held",
        [DN_PLACING_SCENE] = "it has no tool pose, so the scene's own motion is played"};
    dn_parallel_for(context, self->log_count, place_log, self);
    for (const dn_replay *replay = self->replays; replay < self->replays + self->log_count; replay++) {
        if (!replay->takes_hold)
            dn_fail(
                context, DN_INVALID_INPUT,
                "%s: played in %s, the cups of %s never hold %s. Put the carton where the log's tool picks "
                "it, and give the scene a vacuum event if the log has no valve. For a log that begins with "
                "the carton held, end the scene's drive with it lifted",
                replay->log->name, self->file.json.path, self->rig.gripper, self->rig.carton);
        if (replay->cutoff > 0 && self->options.smoothing == DN_AUTO)
            DN_PUSH(
                context, self->notes,
                dn_format(
                    context,
                    "%s: the tool's poses are rough, so they are smoothed at %.3g Hz; --smoothing sets that",
                    replay->log->name, replay->cutoff));
        if (stories[replay->placing] && self->options.placing != (int)replay->placing)
            DN_PUSH(context, self->notes,
                    dn_format(context, "%s: %s", replay->log->name, stories[replay->placing]));
        if (rests_on_valve_times(self, replay))
            DN_PUSH(context, self->notes,
                    dn_format(context,
                              "%s: it has no valve column, so the scene's vacuum events are played. Unless "
                              "their times are exact, fit them too, or leave out the pick with --from",
                              replay->log->name));
    }
}

static void open_output(dn_context *context, dn_calibration *self, dn_texts logs)
{
    dn_texts inputs = dn_scene_file_inputs(context, &self->file);
    for (int i = 0; i < logs.count; i++)
        DN_PUSH(context, inputs, logs.items[i]);
    self->output.inputs = inputs.items;
    self->output.input_count = inputs.count;
    dn_output_open(context, &self->output);
    dn_output_check(context, &self->output, DN_CALIBRATION_FILE);
    dn_output_check(context, &self->output, DN_FITTED_SCENE_FILE);
    dn_output_check(context, &self->output, DN_PAGE_FILE);
    for (int log = 0; log < self->log_count; log++)
        dn_output_check(context, &self->output, dn_plot_path(context, self, log));
    dn_output_sweep(context, &self->output, DN_PLOT_FOLDER);
    dn_output_approve(context, &self->output);
}

static void write_files(dn_context *context, dn_calibration *self)
{
    double values[DN_MAX_FITTED];
    for (int i = 0; i < self->model.count; i++)
        values[i] = dn_fitted_value(self, i);
    int count;
    const dn_scene_change *changes = changes_with(context, self, values, &count);
    dn_output *output = &self->output;
    dn_put_scene(dn_output_add(context, output, DN_FITTED_SCENE_FILE), &self->copy, &self->file, changes,
                 count, &self->numbers, output->folder);
    for (int log = 0; log < self->log_count; log++) {
        dn_figure figure = dn_comparison_figure(context, &self->scores[log]);
        dn_output_add_figure(context, output, dn_plot_path(context, self, log), &figure);
    }
    dn_put_calibration_page(dn_output_add(context, output, DN_PAGE_FILE), self);
    dn_put_calibration(dn_output_add(context, output, DN_CALIBRATION_FILE), self);
    dn_output_commit(context, output);
    dn_output_close(output);
}

typedef struct surveyed {
    dn_calibration *self;
    const dn_scene *scene;
} surveyed;

static void calibrate(dn_context *context, void *argument)
{
    dn_calibration *self = ((surveyed *)argument)->self;
    const dn_scene *scene = ((surveyed *)argument)->scene;
    double cpu_start = dn_cpu_seconds(), wall_start = dn_wall_seconds();
    self->notes = dn_scene_file_warnings(context, &self->file);
    self->numbers = dn_scene_list_numbers(context, scene, self->file.json.path);
    self->model = (dn_model){.delay = self->options.delay, .stage = stage_replay, .user = self};
    set_up_rig(context, self, &scene->world);
    dn_choose_unknowns(context, self);
    dn_texts paths = list_logs(context, self);
    read_logs(context, self, paths, &scene->world);
    place_logs(context, self);
    open_output(context, self, paths);
    if (self->model.count > 0)
        self->fit =
            dn_fit_logs(context, &self->model, self->replays, self->fitted_count, self->options.starts);
    dn_progress(context, "scoring", 0.95);
    self->scores = dn_score_logs(context, &self->model, self->replays, self->log_count, self->fit.best.point);
    for (int log = self->fitted_count; log < self->log_count; log++)
        self->scores[log].is_held_out = true;
    dn_gather_warnings(context, self);
    self->cpu_seconds = dn_cpu_seconds() - cpu_start;
    self->wall_seconds = dn_wall_seconds() - wall_start;
    write_files(context, self);
    self->finish(context, self);
}

/* A scene lives in a frame with no threads or progress, so the work has its own inside that. */
static void calibrate_scene(dn_context *context, const dn_scene *scene, void *argument)
{
    dn_calibration *self = argument;
    dn_error error;
    dn_status status = dn_run(&self->run, calibrate, &(surveyed){self, scene}, &error);
    dn_output_close(&self->output);
    if (status != DN_OK)
        dn_fail(context, status, "%s", error.message);
}

static void load_and_calibrate(dn_context *context, void *argument)
{
    dn_calibration *self = argument;
    dn_scene_file_load(context, &self->file);
    self->changes = DN_NEW(context, dn_scene_change, self->sets.count);
    for (int i = 0; i < self->sets.count; i++)
        self->changes[i] = dn_scene_parse_change(context, &self->file, self->sets.items[i]);
    dn_error error;
    if (dn_scene_read(&self->file, self->changes, self->sets.count, calibrate_scene, self, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
}

dn_status dn_calibrate_files(dn_calibration *self, dn_error *error)
{
    dn_run_def reading = dn_inner_run(&self->run);
    dn_status status = dn_run(&reading, load_and_calibrate, self, error);
    if (self->has_matches)
        globfree(&self->matches);
    dn_model_close(&self->model);
    dn_scene_copy_close(&self->copy);
    dn_scene_file_close(&self->file);
    return status;
}
