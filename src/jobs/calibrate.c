#include "jobs/calibrate.h"

#include "core/base/clock.h"
#include "core/base/sized.h"
#include "formats/scene/write.h"
#include "formats/text/names.h"
#include "jobs/calibrate_logs.h"
#include "jobs/calibrate_unknowns.h"
#include "jobs/calibrate_warnings.h"
#include "jobs/scene_job.h"
#include "report/calibration_files.h"
#include "report/calibration_plot.h"

#define LONGEST_TIME 1e6 /* s */

enum {
    MAX_LINES = 12 /* of one kind of message; the rest are in the file */
};

static const char *const placings[] = {"auto", "absolute", "relative", "held", NULL};

#define OPTION(field, kind) DN_FIELD(dn_calibration_def, field, kind)
#define TEXT(key, setter, field) DN_TEXT_OPTION(key, setter, dn_calibration_def, field)

static const dn_parameter rows[] = {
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

static const dn_text_option texts[] = {
    DN_CHANGES_OPTION(dn_calibration_def),
    {TEXT("log", dn_option_append, logs), "FILE"},
    {TEXT("fit", dn_option_append, fits), "NAMES",
     "What to fit, as in tool.friction,box.contents.mass=1..5; or none"},
    {TEXT("hold_out", dn_option_append, held_out), "FILE",
     "A log, or a quoted pattern of them, to score but not fit"},
    {TEXT("column", dn_option_append, columns), "CHANNEL=HEADING",
     "Which column holds a channel, as in 'fz=Force Z[lbf]'"},
    {TEXT("sensor", dn_option_replace, sensor), "X,Y,Z[,R,P,Y]",
     "The force sensor's pose in the tool's frame"},
    {TEXT("atmosphere", dn_option_replace, atmosphere), "PRESSURE", "For absolute pressures, as in 1013hPa"},
    {TEXT("gripper", dn_option_replace, gripper), "NAME", "The one in the logs, if the scene has several"},
    {TEXT("carton", dn_option_replace, carton), "NAME", "The same for the carton"},
    {0},
};

static dn_table calibration_table(void)
{
    return DN_TABLE(rows);
}

const dn_option_set dn_calibration_options = {"calibrate", sizeof(dn_calibration_def), NULL, texts,
                                              calibration_table};

void dn_calibration_def_init(dn_calibration_def *def, size_t size)
{
    dn_calibration_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(calibration_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

/* All but the def and the result outlives a failure, for dn_calibrate to release. */
typedef struct calibrating {
    dn_scene_job scene;
    dn_model model;
    dn_scene_copy copy;
    glob_t matches;
    const dn_calibration_def *def;
    dn_calibration *result;
} calibrating;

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

static dn_scene_change *changes_with(dn_context *context, const calibrating *self, const double *values,
                                     int *count)
{
    dn_scene_change *changes = DN_NEW(context, dn_scene_change, self->scene.sets.count + self->model.count);
    for (*count = 0; *count < self->scene.sets.count; ++*count)
        changes[*count] = self->scene.changes[*count];
    for (int i = 0; i < self->model.count; i++)
        if (!self->model.unknowns[i].is_delay)
            changes[(*count)++] =
                (dn_scene_change){.path = self->model.unknowns[i].name, .number = values[i]};
    return changes;
}

static dn_status stage_replay(dn_context *context, const double *values, const dn_replay *replay,
                              dn_fidelity fidelity, dn_stage *stage, void *user, dn_error *error)
{
    calibrating *self = user;
    int count;
    dn_scene_change *changes = changes_with(context, self, values, &count);
    dn_status status = dn_scene_read(&self->scene.file, changes, count, stage_in_scene,
                                     &(staging){replay, fidelity, stage}, error);
    dn_release(context, changes);
    return status;
}

/* The one that `wanted` names, or the only one. NULL if there is none. */
static const char *choose_object(dn_context *context, const char *path, dn_texts names, const char *wanted,
                                 const char *kind)
{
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

static dn_rig rig_of(dn_context *context, const dn_calibration_def *def, const char *path,
                     const dn_world_def *world)
{
    dn_rig rig = {.tool_mass = def->tool_mass,
                  .window = {def->from, def->to == DN_AUTO ? INFINITY : def->to},
                  .smoothing = def->smoothing,
                  .tare = def->tare};
    memcpy(rig.tool_centre, def->tool_centre, sizeof rig.tool_centre);
    rig.gripper = choose_object(context, path, dn_scene_names(context, world, DN_OBJECT_GRIPPER),
                                def->gripper, "gripper");
    rig.carton =
        choose_object(context, path, dn_scene_names(context, world, DN_OBJECT_CARTON), def->carton, "carton");
    if (!rig.gripper)
        dn_fail(context, DN_INVALID_INPUT, "%s has no gripper to calibrate; add one", path);
    if (rig.window[0] >= rig.window[1])
        dn_fail(context, DN_INVALID_INPUT, "--to is %g; it must be later than --from, %g s", def->to,
                def->from);
    return rig;
}

static void open_output(dn_context *context, calibrating *self, dn_texts logs)
{
    static const char *const names[] = {DN_CALIBRATION_FILE, DN_FITTED_SCENE_FILE, DN_PAGE_FILE};
    dn_output *output = &self->scene.job.output;
    dn_job_protect(context, &self->scene.job, logs.items, logs.count);
    dn_scene_job_open_output(context, &self->scene, names, sizeof names / sizeof *names);
    for (int log = 0; log < logs.count; log++)
        dn_output_check(context, output, dn_plot_path(context, self->result, log));
    dn_output_sweep(context, output, DN_PLOT_FOLDER);
    dn_output_approve(context, output);
}

static void film_step(dn_context *context, const dn_stage *stage, size_t step, void *user)
{
    dn_calibration *result = user;
    if (step > 0) {
        dn_movie_follow(result->movie, stage->world, step);
        return;
    }
    result->movie_origin = stage->origin;
    result->movie = dn_movie_start(context, stage->world,
                                   (size_t)((result->replays[0].end + stage->origin) / stage->step) + 1);
}

static void add_files(dn_context *context, calibrating *self, const dn_scene_numbers *numbers)
{
    dn_calibration *result = self->result;
    double values[DN_MAX_FITTED];
    for (int i = 0; i < self->model.count; i++)
        values[i] = dn_fitted_value(result, i);
    int count;
    const dn_scene_change *changes = changes_with(context, self, values, &count);
    dn_output *output = &self->scene.job.output;
    dn_put_scene(dn_output_add(context, output, DN_FITTED_SCENE_FILE), &self->copy, &self->scene.file,
                 changes, count, numbers, output->folder);
    for (int log = 0; log < result->log_count; log++) {
        dn_figure figure = dn_comparison_figure(context, &result->scores[log]);
        dn_output_add_figure(context, output, dn_plot_path(context, result, log), &figure);
    }
    dn_trial filmed = {.point = result->fit.best.point, .watcher = {film_step, result}};
    dn_model_replay(context, &self->model, result->replays, &filmed, DN_AS_IN_SCENE,
                    DN_NEW(context, double, result->replays[0].signals.times.count));
    dn_put_calibration_page(dn_output_add(context, output, DN_PAGE_FILE), result);
    dn_put(dn_output_add(context, output, DN_CALIBRATION_FILE), self->scene.job.report);
}

static void tell(dn_context *context, dn_job *job, const char *kind, dn_texts remarks)
{
    for (int i = 0; i < remarks.count && i < MAX_LINES; i++)
        dn_job_tell(context, job, false, NULL, "%s: %s", kind, remarks.items[i]);
    if (remarks.count > MAX_LINES)
        dn_job_tell(context, job, false, NULL, "%d more %ss are in " DN_CALIBRATION_FILE,
                    remarks.count - MAX_LINES, kind);
}

static void fit_and_score(dn_context *context, dn_calibration *result, int starts)
{
    if (result->model->count > 0)
        result->fit = dn_fit_logs(context, result->model, result->replays, result->fitted_count, starts);
    dn_progress(context, "scoring", 0.95);
    result->scores =
        dn_score_logs(context, result->model, result->replays, result->log_count, result->fit.best.point);
    for (int log = result->fitted_count; log < result->log_count; log++)
        result->scores[log].is_held_out = true;
    dn_gather_warnings(context, result);
}

static void calibrate(dn_context *context, void *argument)
{
    calibrating *self = argument;
    dn_job *job = &self->scene.job;
    const char *path = self->scene.file.json.path;
    const dn_calibration_def *def = dn_option_def(context, &dn_calibration_options, self->def, "calibration");
    dn_scene_job_load(context, &self->scene, def->changes, def->change_count);
    dn_scene scene = dn_scene_job_read(context, &self->scene);
    double cpu_start = dn_cpu_seconds(), wall_start = dn_wall_seconds();
    dn_scene_numbers numbers = dn_scene_list_numbers(context, &scene, path);
    self->model = (dn_model){.delay = def->delay, .stage = stage_replay, .user = self};
    dn_calibration *result = self->result = DN_NEW(context, dn_calibration, 1);
    *result = (dn_calibration){path, self->scene.sets, rig_of(context, def, path, &scene.world), &self->model,
                               .notes = dn_scene_file_warnings(context, &self->scene.file)};
    dn_choose_unknowns(context, result, &numbers, dn_adopt_texts(context, def->fits, def->fit_count, "fits"));
    dn_texts logs = dn_list_logs(context, result, def, &self->matches);
    dn_read_logs(context, result, def, logs, &scene.world);
    dn_place_logs(context, result, def);
    open_output(context, self, logs);
    fit_and_score(context, result, def->starts);
    result->cpu_seconds = dn_cpu_seconds() - cpu_start;
    result->wall_seconds = dn_wall_seconds() - wall_start;

    dn_writer json = dn_writer_in_memory(context);
    dn_put_calibration(&json, result);
    job->calibration = result;
    job->report = dn_writer_text(&json);
    job->passed = true;
    if (job->has_output)
        add_files(context, self, &numbers);
    tell(context, job, "note", result->notes);
    tell(context, job, "warning", result->warnings);
    result->model = dn_duplicate(context, &self->model, 1, sizeof self->model);
}

dn_status dn_calibrate(const char *path, const char *json, const dn_calibration_def *def,
                       const dn_output_def *output, const dn_run_def *run, dn_job **job, dn_error *error)
{
    calibrating self = {.def = def};
    dn_status status = dn_scene_job_perform((dn_job_call){"calibrate", path, output, run, job, error}, json,
                                            &self.scene, calibrate, &self);
    globfree(&self.matches);
    dn_model_close(&self.model);
    dn_scene_copy_close(&self.copy);
    return status;
}

bool dn_job_get_estimate(const dn_job *job, size_t index, dn_estimate_info *info)
{
    const dn_calibration *result = job ? job->calibration : NULL;
    if (!result || index >= (size_t)result->model->count)
        return false;
    const dn_fit_parameter *unknown = &result->model->unknowns[index];
    const dn_estimate *estimate = &result->fit.estimates[index];
    dn_sized_copy(info, &(dn_estimate_info){sizeof *info, unknown->name, unknown->unit,
                                            estimate->identifiability == DN_IDENTIFIED,
                                            dn_fitted_value(result, (int)index), estimate->interval.low,
                                            estimate->interval.high, estimate->is_at_bound});
    return true;
}
