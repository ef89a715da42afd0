#include "jobs/run.h"

#include "core/base/clock.h"
#include "core/base/sized.h"
#include "formats/trace/file.h"
#include "jobs/run_margin.h"
#include "jobs/run_survey.h"
#include "report/run_files.h"
#include "sim/dynamics/parameters.h"

enum {
    MAX_WORLDS = 100000,
    MAX_LINES = 8 /* of one kind of message; the rest are in the file */
};

static const dn_parameter rows[] = {
    {DN_FIELD(dn_scene_run_def, worlds, INTEGER), .initial = {1}, .low = 1, .high = MAX_WORLDS,
     .meaning = "Copies of the scene to run; a --set of LOW..HIGH gives each its own value"},
    {DN_FIELD(dn_scene_run_def, frames, NUMBER), .unit = "Hz", .low = 1e-6, .high = 1e6, .automatic = "none",
     .meaning = "Write the first world's surfaces as OBJ files, this many a second"},
    {DN_FIELD(dn_scene_run_def, trajectory, NUMBER), .unit = "Hz", .low = 1e-6, .high = 1e6,
     .automatic = "none",
     .meaning = "Write the grippers' commanded poses and valves as trajectory.csv, this many a second"},
    {DN_FIELD(dn_scene_run_def, fastest, SWITCH),
     .meaning = "Search closely for the fastest speed of a gripper's trajectory at which its grasp holds"},
    {DN_FIELD(dn_scene_run_def, no_margin, SWITCH),
     .meaning = "Do not try a gripper's trajectory at other speeds"},
};

static const dn_text_option texts[] = {DN_CHANGES_OPTION(dn_scene_run_def), {0}};

static dn_table run_table(void)
{
    return DN_TABLE(rows);
}

const dn_option_set dn_run_options = {"run", sizeof(dn_scene_run_def), NULL, texts, run_table};

void dn_scene_run_def_init(dn_scene_run_def *def, size_t size)
{
    dn_scene_run_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(run_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

static void open_output(dn_context *context, dn_run_job *self)
{
    static const char *const names[] = {DN_SUMMARY_FILE, DN_PAGE_FILE, DN_TRACE_FILE};
    dn_output *output = &self->scene.job.output;
    self->result->has_trajectory_file = self->def->trajectory > 0;
    dn_scene_job_open_output(context, &self->scene, names, sizeof names / sizeof *names);
    if (self->result->has_trajectory_file)
        dn_output_check(context, output, DN_TRAJECTORY_FILE);
    for (size_t i = 0; i < self->result->frame_count; i++)
        dn_output_check(context, output, dn_frame_name(context, i));
    dn_output_sweep(context, output, DN_FRAME_FOLDER);
    dn_output_approve(context, output);
    if (!self->result->has_trajectory_file)
        return;
    dn_scene_world *first = dn_run_create_world(context, self, 0);
    dn_add_trajectory(context, output, first->world, self->def->trajectory,
                      (size_t)dn_run_trajectory_rows(self, (double)first->steps * first->step));
    dn_run_destroy_world(first);
}

/* An INVALID world is frozen, so its last step's flags and its time are those of the failure. */
static const char *health_story(dn_context *context, const dn_run_result *self, int index)
{
    const dn_world_result *result = &self->worlds[index];
    const dn_health *health = &result->health;
    bool is_invalid = health->worst == DN_HEALTH_INVALID;
    dn_texts flags = dn_health_flag_names(context, is_invalid ? health->flags : health->flags_seen);
    dn_writer text = dn_writer_in_memory(context);
    dn_put_format(&text, "%s%s is %s at %g s",
                  is_invalid ? "" : "warning: ", dn_world_title(context, self, index),
                  dn_health_state_name(health->worst),
                  is_invalid ? result->time : (double)health->first_bad_step * result->step);
    for (int i = 0; i < flags.count; i++)
        dn_put_format(&text, "%s%s", i == 0 ? ": " : ", ", flags.items[i]);
    if (health->object >= 0)
        dn_put_format(&text, " on %s", self->objects[health->object].name);
    dn_put_format(&text, ". %s", health->fix);
    return dn_writer_text(&text);
}

static void tell_of_health(dn_context *context, dn_job *job, dn_health_state state)
{
    const dn_run_result *result = job->run;
    bool is_failure = state == DN_HEALTH_INVALID;
    int count = 0;
    for (int i = 0; i < result->world_count; i++)
        if (result->worlds[i].health.worst == state && count++ < MAX_LINES)
            dn_job_tell(context, job, is_failure, NULL, "%s: %s", result->path,
                        health_story(context, result, i));
    if (count > MAX_LINES)
        dn_job_tell(context, job, is_failure, NULL, "%d more worlds are %s; see " DN_SUMMARY_FILE,
                    count - MAX_LINES, dn_health_state_name(state));
}

static void run_scene(dn_context *context, void *argument)
{
    dn_run_job *self = argument;
    dn_job *job = &self->scene.job;
    double cpu_start = dn_cpu_seconds(), wall_start = dn_wall_seconds();
    const dn_scene_run_def *def = self->def = dn_option_def(context, &dn_run_options, self->def, "scene_run");
    dn_scene_job_load(context, &self->scene, def->changes, def->change_count);
    dn_run_result *result = DN_NEW(context, dn_run_result, 1);
    *result = (dn_run_result){self->scene.file.json.path, self->scene.sets, .world_count = def->worlds};
    job->run = self->result = result;
    dn_run_survey(context, self);
    if (job->has_output)
        open_output(context, self);
    dn_run_worlds(context, self);
    if (self->has_trajectory && !def->no_margin)
        dn_run_find_margins(context, self);
    result->cpu_seconds = dn_cpu_seconds() - cpu_start;
    result->wall_seconds = dn_wall_seconds() - wall_start;

    dn_writer json = dn_writer_in_memory(context);
    dn_put_run_summary(&json, result);
    job->report = dn_writer_text(&json);
    job->passed = dn_count_worlds(result, DN_HEALTH_INVALID) == 0;
    if (job->has_output) {
        dn_put(dn_output_add(context, &job->output, DN_SUMMARY_FILE), job->report);
        dn_put_run_page(dn_output_add(context, &job->output, DN_PAGE_FILE), result);
    }
    for (int i = 0; i < result->warnings.count; i++)
        dn_job_tell(context, job, false, NULL, "%s: warning: %s", result->path, result->warnings.items[i]);
    tell_of_health(context, job, DN_HEALTH_DEGRADED);
    tell_of_health(context, job, DN_HEALTH_INVALID);
}

dn_status dn_scene_run(const char *path, const char *json, const dn_scene_run_def *def,
                       const dn_output_def *output, const dn_run_def *run, dn_job **job, dn_error *error)
{
    dn_run_job self = {.def = def};
    dn_status status = dn_scene_job_perform((dn_job_call){"run", path, output, run, job, error}, json,
                                            &self.scene, run_scene, &self);
    for (int i = 0; i < DN_MAX_THREADS; i++) {
        dn_run_destroy_world(&self.live[i]);
        dn_world_destroy(self.trials[i]);
    }
    return status;
}

static const dn_world_result *world_of(const dn_job *job, size_t world)
{
    return job && job->run && world < (size_t)job->run->world_count ? &job->run->worlds[world] : NULL;
}

static bool is_called(const dn_job *job, int object, const char *name)
{
    return name && strcmp(job->run->objects[object].name, name) == 0;
}

bool dn_job_get_health(const dn_job *job, size_t world, dn_health *health)
{
    const dn_world_result *result = world_of(job, world);
    if (result)
        dn_sized_copy(health, &result->health);
    return result != NULL;
}

bool dn_job_get_grasp(const dn_job *job, size_t world, const char *gripper, const char *object,
                      dn_grasp_state *grasp)
{
    const dn_world_result *result = world_of(job, world);
    for (int i = 0; result && i < result->grasp_count; i++)
        if (is_called(job, result->grasps[i].gripper, gripper) &&
            is_called(job, result->grasps[i].object, object)) {
            dn_sized_copy(grasp, &result->grasps[i].state);
            return true;
        }
    return false;
}

bool dn_job_get_film(const dn_job *job, size_t world, const char *film, dn_film_state *state)
{
    const dn_world_result *result = world_of(job, world);
    for (int i = 0; result && i < job->run->film_count; i++)
        if (is_called(job, job->run->first_film + i, film) && result->films[i].steps > 0) {
            dn_sized_copy(state, &result->films[i].last);
            return true;
        }
    return false;
}
