#include "jobs/run_survey.h"

#include "formats/text/names.h"
#include "formats/text/setting_text.h"
#include "formats/trace/file.h"
#include "sim/dynamics/world.h"
#include "sim/model/spline.h"

#include <float.h>
#include <string.h>

#define SAMPLES_A_CYCLE 10 /* of a chirp; fewer draw a warning */

enum {
    MAX_FRAMES = 100000, /* their names have five digits */
    MAX_GRASPS = 1000000,
    MAX_FILM_PAIRS = 10000000,
    MAX_TRACE_CELLS = 1000000000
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

static void read_spreads(dn_context *context, dn_run_job *self)
{
    for (int i = 0; i < self->scene.sets.count; i++) {
        const char *text = self->scene.changes[i].text, *dots = strstr(text, "..");
        if (!dots)
            continue;
        dn_spread range = {i, 0, 0, dn_format(context, "%.*s", (int)(dots - text), text), dots + 2};
        if (!read_end(context, range.low_text, &range.low) ||
            !read_end(context, range.high_text, &range.high))
            continue;
        if (self->def->worlds < 2)
            dn_fail(context, DN_INVALID_INPUT, "--set %s is a range; add --worlds N, with N of 2 or more",
                    dn_name_as_label(context, self->scene.sets.items[i]));
        DN_PUSH(context, self->spreads, range);
        DN_PUSH(context, self->result->spread_paths, self->scene.changes[i].path);
    }
}

/* Tries the ends of the ranges as they were typed, so that a bad one is refused before any world runs. */
static void try_ends(dn_context *context, dn_run_job *self)
{
    for (int end = 0; end < 2 && self->spreads.count > 0; end++) {
        for (const dn_spread *range = self->spreads.items; range < self->spreads.items + self->spreads.count;
             range++)
            self->scene.changes[range->change].text = end == 0 ? range->low_text : range->high_text;
        dn_error error;
        if (dn_scene_create_world(&self->scene.file, self->scene.changes, self->scene.sets.count,
                                  &self->live[0], &error) != DN_OK)
            dn_fail(context, error.status, "world %d: %s", end * (self->def->worlds - 1), error.message);
        dn_run_destroy_world(&self->live[0]);
    }
}

/* Threads may not read files, so each world's smoothing of a trajectory is done before they start. */
static void read_spread_trajectories(dn_context *context, dn_run_job *self)
{
    bool reads = false;
    for (int i = 0; i < self->spreads.count; i++)
        reads = reads || strstr(self->scene.changes[self->spreads.items[i].change].path, ".smoothing");
    for (int world = 0; reads && world < self->def->worlds; world++) {
        dn_run_destroy_world(dn_run_create_world(context, self, world));
        dn_poll(context);
    }
}

double dn_run_trajectory_rows(const dn_run_job *self, double duration)
{
    return ceil(duration * self->def->trajectory - 1e-6) + 1;
}

static void check_limits(dn_context *context, const dn_scene *scene, void *argument)
{
    dn_run_job *self = argument;
    const dn_world_def *def = &scene->world;
    double grippers = (double)def->gripper_count, pairs = grippers * (double)def->carton_count;
    double objects = grippers + (double)(def->body_count + def->carton_count + def->film_count);
    if (objects > DN_MAX_OBJECTS)
        return; /* the world says so */
    double duration = (double)scene->steps * def->step,
           frames = floor(duration * self->def->frames + 1e-6) + 1;
    if (frames > MAX_FRAMES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--frames %g makes %.0f frames in %g s; the limit is %d, so give a lower rate",
                self->def->frames, frames, duration, MAX_FRAMES);
    self->result->frame_count = self->def->frames > 0 ? (size_t)frames : 0;
    double columns = dn_trace_column_count(def);
    if (columns * (double)scene->steps > MAX_TRACE_CELLS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s: the trace would have %zu rows of %.0f numbers; the limit is %d numbers, so shorten the "
                "duration or lengthen the step",
                self->scene.file.json.path, scene->steps, columns, MAX_TRACE_CELLS);
    if (pairs * self->def->worlds > MAX_GRASPS)
        dn_fail(
            context, DN_LIMIT_EXCEEDED,
            "--worlds %d makes %.0f pairs of a gripper and a carton; the limit is %d, so run fewer at once",
            self->def->worlds, pairs * self->def->worlds, MAX_GRASPS);
    double film_pairs = self->def->worlds * (double)def->film_count * objects;
    if (film_pairs > MAX_FILM_PAIRS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--worlds %d makes %.0f pairs of a film and an object; the limit is %d, so run fewer at once",
                self->def->worlds, film_pairs, MAX_FILM_PAIRS);
    double poses = dn_run_trajectory_rows(self, duration) * grippers;
    if (poses > DN_MAX_SAMPLES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "--trajectory %g makes %.0f poses in %g s; the limit is %d, so give a lower rate",
                self->def->trajectory, poses, duration, DN_MAX_SAMPLES);
}

/* Before any world is built, which may take long. */
static void check_first_scene(dn_context *context, dn_run_job *self)
{
    dn_error error;
    dn_status status = dn_scene_read(&self->scene.file, dn_run_changes(context, self, 0),
                                     self->scene.sets.count, check_limits, self, &error);
    /* try_ends names the world, and the value as it was typed. */
    if (status != DN_OK && (status != DN_INVALID_INPUT || self->spreads.count == 0))
        dn_fail(context, status, "%s", error.message);
}

static void warn_of_stiff_films(dn_context *context, dn_run_job *self, const dn_world *world)
{
    for (int i = 0; world->vbd && i < self->result->film_count; i++) {
        const dn_film *film = &world->films->sheet.films[i];
        if (dn_vbd_stiffness(film, world->film_substeps * world->substep, world->vbd->iterations) > 1)
            DN_PUSH(context, self->result->warnings,
                    dn_format(context,
                              "%s.solver is vbd, and its cells are too small for its stiffness: where it is "
                              "loose, it will turn and bend too slowly, and health will not say so; use "
                              "barrier, larger cells or a shorter film_step",
                              world->objects[dn_object_of_film(world, i)].name));
    }
}

static void gather_warnings(dn_context *context, dn_run_job *self, const dn_world *world, bool has_gripper)
{
    self->result->warnings = dn_scene_file_warnings(context, &self->scene.file);
    if (has_gripper && self->result->film_count > 0)
        DN_PUSH(context, self->result->warnings,
                "a gripper's cups neither touch nor hold films, and pass through them; to carry a film, give "
                "it a pin with a drive");
    warn_of_stiff_films(context, self, world);
    for (int i = 0; i < world->meshed_count; i++) {
        const dn_object *carton = world->meshed_cartons[i].object;
        if (world->meshed_cartons[i].def.transverse_shear)
            DN_PUSH(
                context, self->result->warnings,
                dn_format(context,
                          "%s.solver is vbd, which has no transverse shear; set %s.board.transverse_shear to "
                          "false, here and in any modal run that you compare it with",
                          carton->name, carton->name));
    }
    if (!dn_trace_has_film_pairs(world))
        DN_PUSH(context, self->result->warnings,
                dn_format(context,
                          "there are over %d pairs of a film and an object, so the trace has only each "
                          "film's total force; " DN_SUMMARY_FILE " has the last force on each object",
                          DN_MAX_TRACED_PAIRS));
}

static void check_trajectories(dn_context *context, dn_run_job *self, const dn_scene_world *first,
                               double grippers)
{
    const char *path = self->scene.file.json.path;
    dn_played_span played = dn_world_played_span(first->world);
    double duration = (double)first->steps * first->step;
    self->has_trajectory = played.fastest > 0;
    if (self->def->fastest && self->def->no_margin)
        dn_fail(context, DN_INVALID_INPUT, "--fastest and --no-margin contradict each other; keep one");
    if (self->def->fastest && played.start >= duration)
        dn_fail(context, DN_INVALID_INPUT,
                "%s: --fastest needs a gripper that follows a trajectory within the duration; %s", path,
                self->has_trajectory
                    ? "add --set duration=null"
                    : "write one with --trajectory 250, and add --set GRIPPER.trajectory=FILE");
    if (self->def->trajectory > 0 && grippers == 0)
        dn_fail(context, DN_INVALID_INPUT, "%s: --trajectory has nothing to write; add a gripper", path);
    if (played.end > duration + first->step)
        DN_PUSH(context, self->result->warnings,
                dn_format(
                    context,
                    "the run ends at %g s, and the trajectory lasts from %g to %g s; leave out the duration, "
                    "or add --set duration=null, to play it all",
                    duration, played.start, played.end));
}

static void check_chirps(dn_context *context, dn_run_job *self, const dn_world *world)
{
    double highest = 0, rate = self->def->trajectory;
    for (int i = world->solid_count; i < world->rigid_count; i++) {
        const dn_chirp_def *chirp = &world->objects[i].drive.chirp;
        if (chirp->duration > 0)
            highest = dn_max(highest, dn_max(chirp->frequency[0], chirp->frequency[1]));
    }
    double needed = SAMPLES_A_CYCLE * highest;
    if (needed * world->substep > 1 + 1e-9)
        DN_PUSH(context, self->result->warnings,
                dn_format(
                    context,
                    "a chirp reaches %g Hz, which substeps of %g s cannot follow; set substep to %g or less",
                    highest, world->substep, 1 / needed));
    if (rate > 0 && rate < needed)
        DN_PUSH(
            context, self->result->warnings,
            dn_format(
                context,
                "a chirp reaches %g Hz, which %g poses a second cannot follow; give --trajectory %g or more",
                highest, rate, 2 * needed));
}

static void survey_scene(dn_context *context, dn_run_job *self)
{
    dn_scene_world *first = dn_run_create_world(context, self, 0);
    size_t count = dn_world_object_count(first->world);
    double kinds[DN_OBJECT_FILM + 1] = {0};
    self->result->objects = DN_NEW(context, dn_object_state, count);
    for (size_t i = 0; i < count; i++) {
        dn_object_state *object = &self->result->objects[i];
        object->size = sizeof *object;
        dn_world_get_object(first->world, (int)i, object);
        object->name = dn_format(context, "%s", object->name);
        kinds[object->kind]++;
    }
    self->result->film_count = (int)kinds[DN_OBJECT_FILM];
    self->result->first_film = (int)count - self->result->film_count;
    gather_warnings(context, self, first->world, kinds[DN_OBJECT_GRIPPER] > 0);
    check_trajectories(context, self, first, kinds[DN_OBJECT_GRIPPER]);
    check_chirps(context, self, first->world);
    dn_run_destroy_world(first);
}

void dn_run_survey(dn_context *context, dn_run_job *self)
{
    read_spreads(context, self);
    check_first_scene(context, self);
    try_ends(context, self);
    survey_scene(context, self);
    read_spread_trajectories(context, self);
}
