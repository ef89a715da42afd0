#include "jobs/mesh_job.h"

#include "colliders/image/reference.h"
#include "colliders/prompt/prompt.h"
#include "core/base/clock.h"
#include "core/base/sized.h"
#include "core/geometry/mesh_repair.h"
#include "formats/mesh/unit_check.h"
#include "formats/task/image_file.h"
#include "formats/text/names.h"
#include "jobs/mesh_messages.h"
#include "report/mesh_pages.h"

dn_status dn_mesh_job_perform(dn_job_call call, dn_mesh_job *self,
                              void (*body)(dn_context *context, void *argument), void *argument)
{
    dn_status status = dn_job_perform(call, &self->job, body, argument);
    dn_json_unload(&self->task_file);
    dn_mesh_file_destroy(self->partner_file);
    return status;
}

/* Refuses a mesh with no unit that would be absurdly large in metres. */
static void require_unit(dn_context *context, const dn_mesh_file *file, const char *path, const char *option)
{
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(file, &info);
    if (info.unit_source == DN_FRAME_ASSUMED)
        dn_check_unitless_length(context, dn_name_as_label(context, path),
                                 dn_aabb_longest_side(info.mesh->box), option);
}

void dn_job_open_mesh(dn_context *context, dn_job *job, const char *path, const dn_mesh_def *arrays,
                      dn_source_def source)
{
    job->subject = path;
    dn_job_protect(context, job, &path, 1);
    dn_read_def def = dn_read_def_for(source);
    dn_error error;
    dn_require(context, dn_mesh_file_open(path, arrays, &def, dn_run_of(context), &job->mesh_file, &error),
               &error);
    if (!arrays) /* which are in metres unless the caller says otherwise */
        require_unit(context, job->mesh_file, path, "--units ");
}

void dn_job_approve_reports(dn_context *context, dn_job *job, const char *report_name)
{
    dn_output_check(context, &job->output, report_name);
    dn_output_check(context, &job->output, DN_PAGE_FILE);
    dn_output_approve(context, &job->output);
    dn_output_close(&job->output);
}

void dn_mesh_job_start(dn_context *context, dn_mesh_job *self, const dn_option_set *options)
{
    self->cpu_start = dn_cpu_seconds();
    self->wall_start = dn_wall_seconds();
    self->def = dn_option_def(context, options, self->def, "task");
    self->stated = dn_task_from_def(context, self->def, &self->task_file);
    self->task = dn_duplicate(context, &self->stated.task, 1, sizeof *self->task);
    dn_job_open_mesh(context, &self->job, self->path, self->arrays, dn_task_source(self->task));

    dn_report *report = DN_NEW(context, dn_report, 1);
    *report = (dn_report){.mesh_path = self->path, .file.size = sizeof report->file, .task = self->task};
    self->job.collider_report = self->report = report;
    dn_mesh_file_get_info(self->job.mesh_file, &report->file);
    for (size_t i = 0; i < report->file.warning_count; i++)
        dn_report_warn(context, report, "%s", report->file.warnings[i]);

    self->settings = dn_task_collide_def(self->task, report->file.mesh);
    double longest_side = dn_aabb_longest_side(report->file.mesh->box);
    if (self->settings.tolerance > longest_side)
        dn_report_warn(
            context, report,
            "The tolerance, %g m, is larger than the mesh, %g m. A bare number is in metres; write 2mm "
            "or 2%% for others.",
            self->settings.tolerance, longest_side);
}

static void read_partner(dn_context *context, dn_mesh_job *self, dn_task_shape *shape)
{
    if (shape->kind != DN_TASK_SHAPE_MESH)
        return;
    dn_task_shape_def stated = dn_task_shape_resolve(shape, 0);
    dn_read_def def = dn_read_def_for((dn_source_def){stated.units, stated.up});
    dn_error error;
    dn_require(context, dn_mesh_file_read(shape->file, &def, dn_run_of(context), &self->partner_file, &error),
               &error);
    require_unit(context, self->partner_file, shape->file, "its \"units\": ");
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(self->partner_file, &info);
    shape->mesh = dn_mesh_extended(context, info.mesh, &(dn_mesh_additions){0});
    info.mesh = shape->mesh;
    info.warning_count = 0;
    DN_PUSH(context, self->partners, info);
    dn_mesh_file_destroy(self->partner_file);
    self->partner_file = NULL;
}

static void add_plan(dn_context *context, dn_mesh_job *self, const dn_plan *plan)
{
    for (int i = 0; i < plan->interactions.count; i++)
        DN_PUSH(context, self->task->interactions, plan->interactions.items[i]);
    for (int i = 0; i < plan->notes.count; i++) {
        DN_PUSH(context, self->task->notes, plan->notes.items[i]);
        DN_PUSH(context, self->report->notes, plan->notes.items[i]);
    }
    for (int i = 0; i < plan->warnings.count; i++)
        dn_report_warn(context, self->report, "%s", plan->warnings.items[i]);
    self->report->unused_words = plan->unused_words;
}

static void plan_image(dn_context *context, dn_mesh_job *self, size_t index, dn_plan *plan)
{
    const char *place = dn_format(context, "images[%zu]", index);
    dn_image_def def = {.size = sizeof def};
    dn_adopt_def(context, &def, self->def->images ? self->def->images[index] : NULL,
                 dn_format(context, "%s.", place), "image");
    if (!def.pixels && !def.name)
        dn_fail(context, DN_INVALID_INPUT, "%s has no pixels and no name; give one of them", place);
    const char *name = def.name ? def.name : place;
    dn_image image = def.pixels ? dn_image_copy(context, name, def.pixels, def.width, def.height)
                                : dn_image_read(context, name);
    dn_plan_from_image(context, &self->subject, &image, name, plan);
    dn_release(context, image.pixels);
}

void dn_mesh_job_compile(dn_context *context, dn_mesh_job *self)
{
    const dn_task *stated = &self->stated.task;
    dn_task *task = self->task;
    task->interactions = (dn_interactions){0};
    task->notes = (dn_texts){0};
    for (int i = 0; i < stated->notes.count; i++)
        DN_PUSH(context, task->notes, stated->notes.items[i]);
    for (int i = 0; i < stated->interactions.count; i++) {
        dn_interaction interaction = stated->interactions.items[i];
        read_partner(context, self, &interaction.shape);
        read_partner(context, self, &interaction.blocks);
        DN_PUSH(context, task->interactions, interaction);
    }

    self->subject = (dn_subject){.mesh = self->report->file.mesh, .is_planning = true};
    dn_plan plan = {0};
    for (size_t i = 0; i < self->def->image_count; i++)
        plan_image(context, self, i, &plan);
    if (self->def->prompt) {
        const char *prompt = dn_name_as_utf8(context, self->def->prompt);
        DN_PUSH(context, task->notes, dn_format(context, "From the prompt: %s", prompt));
        dn_plan_from_prompt(context, &self->subject, prompt, dn_path_stem(context, self->path), &plan);
    }
    add_plan(context, self, &plan);
    dn_subject_settle(context, &self->subject);

    self->compiled = dn_task_compile(context, task, &self->subject);
    for (int i = 0; i < self->compiled.warnings.count; i++)
        dn_report_warn(context, self->report, "%s", self->compiled.warnings.items[i]);
}

void dn_mesh_job_judge(dn_context *context, dn_mesh_job *self, bool enforces_default)
{
    dn_report *report = self->report;
    report->collider = self->job.collider;
    report->checked =
        dn_check_requirements(context, &self->compiled, report->collider, &self->settings, enforces_default);
    self->job.passed = report->checked.passed;
    report->closed = dn_find_closed(context, &self->compiled, report->collider, &report->checked);
    dn_tell_of_openings(context, report, self->subject.space);
    dn_warn_about_hulls(context, report, &self->settings);
}

static void sample(dn_context *context, const dn_mesh_job *self, const dn_polytope *hulls,
                   dn_graded_surface *graded)
{
    graded->samples = dn_sample_errors(context, &self->compiled.decomposition->input, hulls,
                                       self->job.collider->pieces.count, graded->surface.vertices,
                                       graded->surface.vertex_count);
}

static void add_page(dn_context *context, dn_mesh_job *self)
{
    const dn_collider *collider = self->job.collider;
    dn_frame frame = self->compiled.decomposition->space->frame;
    dn_error_map errors = dn_error_map_surfaces(context, self->subject.mesh, collider, frame);
    sample(context, self, dn_collider_in_frame(context, collider, frame), &errors.mesh);
    for (int i = 0; i < collider->pieces.count; i++)
        sample(context, self, NULL, &errors.hulls[i]);
    dn_put_collider_page(dn_output_add(context, &self->job.output, DN_PAGE_FILE), self->report,
                         &self->compiled, &errors);
}

void dn_mesh_job_finish(dn_context *context, dn_mesh_job *self)
{
    dn_job *job = &self->job;
    if (job->has_output)
        add_page(context, self);
    self->report->cpu_seconds = dn_cpu_seconds() - self->cpu_start;
    self->report->wall_seconds = dn_wall_seconds() - self->wall_start;
    dn_writer text = dn_writer_in_memory(context);
    dn_put_report(&text, self->report);
    job->report = dn_writer_text(&text);
    if (job->has_output)
        dn_put(dn_output_add(context, &job->output, "report.json"), job->report);
    dn_tell_of_collider(context, job, &self->compiled.decomposition->def);
}

bool dn_job_get_grade(const dn_job *job, dn_grade *grade)
{
    if (job && job->collider_report)
        dn_sized_copy(grade, &job->collider_report->checked.grade);
    return job && job->collider_report;
}

bool dn_job_get_closed(const dn_job *job, size_t index, dn_closed_info *info)
{
    const dn_report *report = job ? job->collider_report : NULL;
    if (!report || index >= (size_t)report->closed.count)
        return false;
    const dn_closed *closed = &report->closed.items[index];
    dn_closed_info own = {sizeof own, .width = closed->width, .why = closed->why};
    v3_store(own.at, closed->at);
    dn_sized_copy(info, &own);
    return true;
}

bool dn_job_get_interaction(const dn_job *job, size_t index, dn_interaction_info *info)
{
    const dn_report *report = job ? job->collider_report : NULL;
    if (!report || index >= (size_t)report->task->interactions.count)
        return false;
    const dn_interaction *interaction = &report->task->interactions.items[index];
    const dn_check_result *result = &report->checked.results[index];
    dn_interaction_info own = {sizeof own,
                               interaction->kind,
                               interaction->why,
                               result->passed,
                               result->mesh_at_fault,
                               result->message,
                               .by = result->passed ? NAN : result->by};
    v3_store(own.at, result->passed ? v3(NAN, NAN, NAN) : result->at);
    dn_sized_copy(info, &own);
    return true;
}
