#include "cli/run.h"

#include "cli/scene_run.h"

#include "cli/mesh_command.h"
#include "cli/run_margin.h"
#include "cli/run_summary.h"
#include "cli/run_worlds.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"
#include "sim/dynamics/world.h"
#include "sim/model/spline.h"

#include <float.h>
#include <string.h>

#define SAMPLES_A_CYCLE 10 /* of a chirp; fewer draw a warning */

enum {
    MAX_WORLDS = 100000,
    MAX_FRAMES = 100000, /* their names have five digits */
    MAX_GRASPS = 1000000,
    MAX_FILM_PAIRS = 10000000,
    MAX_TRACE_CELLS = 1000000000
};

static const dn_parameter run_rows[] = {
    {DN_FIELD(run_options, worlds, INTEGER), .initial = {1}, .low = 1, .high = MAX_WORLDS,
     .meaning = "Copies of the scene to run; a --set of LOW..HIGH gives each its own value"},
    {DN_FIELD(run_options, frames, NUMBER), .unit = "Hz", .low = 1e-6, .high = 1e6, .automatic = "none",
     .meaning = "Write the first world's surfaces as OBJ files, this many a second"},
    {DN_FIELD(run_options, trajectory, NUMBER), .unit = "Hz", .low = 1e-6, .high = 1e6, .automatic = "none",
     .meaning = "Write the grippers' commanded poses and valves as trajectory.csv, this many a second"},
    {DN_FIELD(run_options, fastest, SWITCH),
     .meaning = "Search closely for the fastest speed of a gripper's trajectory at which its grasp holds"},
    {DN_FIELD(run_options, no_margin, SWITCH),
     .meaning = "Do not try a gripper's trajectory at other speeds"},
};

/* Whether the key takes the unit is for the scene to say. */
static bool read_end(dn_context *context, const char *text, double *value)
{
    static const dn_parameter any = {.type = DN_PARAMETER_LENGTH, .low = -DBL_MAX, .high = DBL_MAX};
    dn_setting setting = {0};
    dn_setting_from_text(context, &any, text, 0, &setting);
    *value = dn_length_in_metres(setting.numbers[0], setting.units[0], 1);
    return setting.stated;
}

static void read_changes(dn_context *context, scene_run *self)
{
    self->changes = DN_NEW(context, dn_scene_change, self->sets->count);
    for (int i = 0; i < self->sets->count; i++) {
        self->changes[i] = dn_scene_parse_change(context, &self->file, self->sets->items[i]);
        const char *text = self->changes[i].text, *dots = strstr(text, "..");
        if (!dots)
            continue;
        spread range = {i, 0, 0, dn_format(context, "%.*s", (int)(dots - text), text), dots + 2};
        if (!read_end(context, range.low_text, &range.low) ||
            !read_end(context, range.high_text, &range.high))
            continue;
        if (self->options.worlds < 2)
            dn_fail(context, DN_INVALID_INPUT, "--set %s is a range; add --worlds N, with N of 2 or more",
                    dn_name_as_label(context, self->sets->items[i]));
        DN_PUSH(context, self->spreads, range);
    }
}

/* Tries the ends of the ranges as they were typed, so that a bad one is refused before any world runs. */
static void try_ends(dn_context *context, scene_run *self)
{
    for (int end = 0; end < 2 && self->spreads.count > 0; end++) {
        for (const spread *range = self->spreads.items; range < self->spreads.items + self->spreads.count;
             range++)
            self->changes[range->change].text = end == 0 ? range->low_text : range->high_text;
        dn_error error;
        if (dn_scene_create_world(&self->file, self->changes, self->sets->count, &self->live[0], &error) !=
            DN_OK)
            dn_fail(context, error.status, "world %d: %s", end * (self->options.worlds - 1), error.message);
        destroy_world(&self->live[0]);
    }
}

/* Threads may not read files, so each world's smoothing of a trajectory is done before they start. */
static void read_spread_trajectories(dn_context *context, scene_run *self)
{
    bool reads = false;
    for (int i = 0; i < self->spreads.count; i++)
        reads = reads || strstr(self->changes[self->spreads.items[i].change].path, ".smoothing");
    for (int world = 0; reads && world < self->options.worlds; world++) {
        destroy_world(create_world(context, self, world));
        dn_poll(context);
    }
}

/* The last is at or after the end of the run. */
static double trajectory_rows(const scene_run *self, double duration)
{
    return ceil(duration * self->options.trajectory - 1e-6) + 1;
}

static void check_limits(dn_context *context, const dn_scene *scene, void *argument)
{
    scene_run *self = argument;
    const dn_world_def *def = &scene->world;
    double grippers = (double)def->gripper_count, pairs = grippers * (double)def->carton_count;
    double objects = grippers + (double)(def->body_count + def->carton_count + def->film_count);
    if (objects > DN_MAX_OBJECTS)
        return; /* the world says so */
    double duration = (double)scene->steps * def->step,
           frames = floor(duration * self->options.frames + 1e-6) + 1;
    if (frames > MAX_FRAMES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--frames %g makes %.0f frames in %g s; the limit is %d, so give a lower rate",
                self->options.frames, frames, duration, MAX_FRAMES);
    self->frame_count = self->options.frames > 0 ? (size_t)frames : 0;
    double columns = dn_trace_column_count(def);
    if (columns * (double)scene->steps > MAX_TRACE_CELLS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s: the trace would have %zu rows of %.0f numbers; the limit is %d numbers, so shorten the "
                "duration or lengthen the step",
                self->file.json.path, scene->steps, columns, MAX_TRACE_CELLS);
    if (pairs * self->options.worlds > MAX_GRASPS)
        dn_fail(
            context, DN_LIMIT_EXCEEDED,
            "--worlds %d makes %.0f pairs of a gripper and a carton; the limit is %d, so run fewer at once",
            self->options.worlds, pairs * self->options.worlds, MAX_GRASPS);
    double film_pairs = self->options.worlds * (double)def->film_count * objects;
    if (film_pairs > MAX_FILM_PAIRS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--worlds %d makes %.0f pairs of a film and an object; the limit is %d, so run fewer at once",
                self->options.worlds, film_pairs, MAX_FILM_PAIRS);
    double poses = trajectory_rows(self, duration) * grippers;
    if (poses > DN_MAX_SAMPLES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--trajectory %g makes %.0f poses in %g s; the limit is %d, so give a lower rate",
                self->options.trajectory, poses, duration, DN_MAX_SAMPLES);
}

/* Before any world is built, which may take long. */
static void check_first_scene(dn_context *context, scene_run *self)
{
    dn_error error;
    dn_status status = dn_scene_read(&self->file, world_changes(context, self, 0), self->sets->count,
                                     check_limits, self, &error);
    /* try_ends names the world, and the value as it was typed. */
    if (status != DN_OK && (status != DN_INVALID_INPUT || self->spreads.count == 0))
        dn_fail(context, status, "%s", error.message);
}

static void warn_of_stiff_films(dn_context *context, scene_run *self, const dn_world *world)
{
    for (int i = 0; world->vbd && i < self->film_count; i++) {
        const dn_film *film = &world->films->sheet.films[i];
        if (dn_vbd_stiffness(film, world->film_substeps * world->substep, world->vbd->iterations) > 1)
            DN_PUSH(context, self->warnings,
                    dn_format(context,
                              "%s.solver is vbd, and its cells are too small for its stiffness: where it is "
                              "loose, it will turn and bend too slowly, and health will not say so; use "
                              "barrier, larger cells or a shorter film_step",
                              world->objects[dn_object_of_film(world, i)].name));
    }
}

static void gather_warnings(dn_context *context, scene_run *self, const dn_world *world, bool has_gripper)
{
    self->warnings = dn_scene_file_warnings(context, &self->file);
    if (has_gripper && self->film_count > 0)
        DN_PUSH(context, self->warnings,
                "a gripper's cups neither touch nor hold films, and pass through them; to carry a film, give "
                "it a pin with a drive");
    warn_of_stiff_films(context, self, world);
    for (int i = 0; i < world->meshed_count; i++) {
        const dn_object *carton = world->meshed_cartons[i].object;
        if (world->meshed_cartons[i].def.transverse_shear)
            DN_PUSH(
                context, self->warnings,
                dn_format(context,
                          "%s.solver is vbd, which has no transverse shear; set %s.board.transverse_shear to "
                          "false, here and in any modal run that you compare it with",
                          carton->name, carton->name));
    }
    if (!dn_trace_has_film_pairs(world))
        DN_PUSH(context, self->warnings,
                dn_format(context,
                          "there are over %d pairs of a film and an object, so the trace has only each "
                          "film's total force; " DN_SUMMARY_FILE " has the last force on each object",
                          DN_MAX_TRACED_PAIRS));
}

static void check_trajectories(dn_context *context, scene_run *self, const dn_scene_world *first,
                               double grippers)
{
    const char *path = self->file.json.path;
    dn_played_span played = dn_world_played_span(first->world);
    double duration = (double)first->steps * first->step;
    self->has_trajectory = played.fastest > 0;
    if (self->options.fastest && self->options.no_margin)
        dn_fail(context, DN_INVALID_INPUT, "--fastest and --no-margin contradict each other; keep one");
    if (self->options.fastest && played.start >= duration)
        dn_fail(context, DN_INVALID_INPUT,
                "%s: --fastest needs a gripper that follows a trajectory within the duration; %s", path,
                self->has_trajectory
                    ? "add --set duration=null"
                    : "write one with --trajectory 250, and add --set GRIPPER.trajectory=FILE");
    if (self->options.trajectory > 0 && grippers == 0)
        dn_fail(context, DN_INVALID_INPUT, "%s: --trajectory has nothing to write; add a gripper", path);
    if (played.end > duration + first->step)
        DN_PUSH(context, self->warnings,
                dn_format(
                    context,
                    "the run ends at %g s, and the trajectory lasts from %g to %g s; leave out the duration, "
                    "or add --set duration=null, to play it all",
                    duration, played.start, played.end));
}

static void check_chirps(dn_context *context, scene_run *self, const dn_world *world)
{
    double highest = 0, rate = self->options.trajectory;
    for (int i = world->solid_count; i < world->rigid_count; i++) {
        const dn_chirp_def *chirp = &world->objects[i].drive.chirp;
        if (chirp->duration > 0)
            highest = dn_max(highest, dn_max(chirp->frequency[0], chirp->frequency[1]));
    }
    double needed = SAMPLES_A_CYCLE * highest;
    if (needed * world->substep > 1 + 1e-9)
        DN_PUSH(context, self->warnings,
                dn_format(
                    context,
                    "a chirp reaches %g Hz, which substeps of %g s cannot follow; set substep to %g or less",
                    highest, world->substep, 1 / needed));
    if (rate > 0 && rate < needed)
        DN_PUSH(
            context, self->warnings,
            dn_format(
                context,
                "a chirp reaches %g Hz, which %g poses a second cannot follow; give --trajectory %g or more",
                highest, rate, 2 * needed));
}

static void write_trajectory(dn_context *context, scene_run *self)
{
    dn_scene_world *first = create_world(context, self, 0);
    dn_add_trajectory(context, &self->output, first->world, self->options.trajectory,
                      (size_t)trajectory_rows(self, (double)first->steps * first->step));
    destroy_world(first);
}

static void survey_scene(dn_context *context, scene_run *self)
{
    dn_scene_world *first = create_world(context, self, 0);
    size_t count = dn_world_object_count(first->world);
    double kinds[DN_OBJECT_FILM + 1] = {0};
    self->objects = DN_NEW(context, dn_object_state, count);
    for (size_t i = 0; i < count; i++) {
        dn_object_state *object = &self->objects[i];
        object->size = sizeof *object;
        dn_world_get_object(first->world, (int)i, object);
        object->name = dn_format(context, "%s", object->name);
        kinds[object->kind]++;
    }
    self->film_count = (int)kinds[DN_OBJECT_FILM];
    self->first_film = (int)count - self->film_count;
    gather_warnings(context, self, first->world, kinds[DN_OBJECT_GRIPPER] > 0);
    check_trajectories(context, self, first, kinds[DN_OBJECT_GRIPPER]);
    check_chirps(context, self, first->world);
    destroy_world(first);
}

static void run_and_write(dn_context *context, void *argument)
{
    scene_run *self = argument;
    double cpu_start = cpu_seconds(), wall_start = wall_seconds();
    dn_scene_file_load(context, &self->file);
    read_changes(context, self);
    check_first_scene(context, self);
    try_ends(context, self);
    survey_scene(context, self);
    read_spread_trajectories(context, self);

    dn_texts inputs = dn_scene_file_inputs(context, &self->file);
    self->output.inputs = inputs.items;
    self->output.input_count = inputs.count;
    set_writing(self->screen, true);
    dn_output_open(context, &self->output);
    dn_output_check(context, &self->output, DN_SUMMARY_FILE);
    dn_output_check(context, &self->output, DN_PAGE_FILE);
    dn_output_check(context, &self->output, DN_TRACE_FILE);
    if (self->options.trajectory > 0)
        dn_output_check(context, &self->output, DN_TRAJECTORY_FILE);
    for (size_t i = 0; i < self->frame_count; i++)
        dn_output_check(context, &self->output, dn_frame_name(context, i));
    dn_output_sweep(context, &self->output, DN_FRAME_FOLDER);
    dn_output_approve(context, &self->output);
    if (self->options.trajectory > 0)
        write_trajectory(context, self);
    self->trace = dn_output_add_log(context, &self->output, DN_TRACE_FILE);
    run_worlds(context, self);
    if (self->has_trajectory && !self->options.no_margin)
        find_margins(context, self);
    self->cpu_seconds = cpu_seconds() - cpu_start;
    self->wall_seconds = wall_seconds() - wall_start;
    put_run_summary(dn_output_add(context, &self->output, DN_SUMMARY_FILE), self);
    put_run_page(dn_output_add(context, &self->output, DN_PAGE_FILE), self);
    dn_output_commit(context, &self->output);
    dn_output_close(&self->output); /* before printing, which a closed pipe would end */
    set_writing(self->screen, false);
    erase_progress(self->screen);
    print_run(context, self);
}

static exit_status run_scene(dn_context *context, const invocation *call, const char *path,
                             const char *folder)
{
    scene_run self = {.common = &call->common,
                      .screen = call->common.screen,
                      .title = dn_name_as_label(context, dn_path_stem(context, path)),
                      .sets = &call->sets,
                      .file = {.json = dn_json_file_or_text(path, call->scene), .run = &self.run},
                      .output = {.folder = folder, .command = "run", .force = call->common.force}};
    dn_table_set_defaults(DN_TABLE(run_rows), &self.options);
    dn_table_apply(DN_TABLE(run_rows), &call->own_settings, 0, &self.options);
    self.run = watched_run(self.title, self.common);
    dn_error error;
    dn_status status = dn_run(&self.run, run_and_write, &self, &error);
    dn_output_close(&self.output);
    set_writing(self.screen, false);
    erase_progress(self.screen);
    for (int i = 0; i < DN_MAX_THREADS; i++) {
        destroy_world(&self.live[i]);
        dn_world_destroy(self.trials[i]);
    }
    dn_scene_file_close(&self.file);
    if (status == DN_OK)
        return self.has_invalid ? EXIT_CHECK_FAILED : EXIT_DONE;
    print_failure(self.screen, NULL, &error);
    return EXIT_BAD_INPUT;
}

static exit_status run_run(dn_context *context, const invocation *call)
{
    if (!call->output_folder)
        dn_fail(context, DN_INVALID_INPUT, "run needs a folder to write in; add -o DIR");
    return run_scene(context, call, call->operands.items[0], call->output_folder);
}

const command run_command = {
    .name = "run",
    .operands = "SCENE -o DIR",
    .summary = "Simulate a scene of cartons, suction grippers, films and rigid bodies",
    .details = "Writes report.html, summary.json, and trace.csv with a row a step. \"dunnage demo\" writes "
               "scenes to start from.\n"
               "If a gripper follows a trajectory from a CSV file, the summary has its grasp's margin.\n"
               "A dropped carton is a result; the status is 1 only if a world becomes INVALID.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Where to write",
    .takes_sets = true,
    .own_table = {run_rows, sizeof run_rows / sizeof run_rows[0]},
    .run = run_run,
};
