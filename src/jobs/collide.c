/* dn_task_collide: convex decomposition for a task, and the files of its asset. */
#include "colliders/decompose/wide_face.h"
#include "colliders/task/pair.h"
#include "core/base/sized.h"
#include "formats/task/task_file.h"
#include "formats/text/names.h"
#include "jobs/mesh_job.h"
#include "jobs/mesh_messages.h"

#define TASK_FILE "task.json"

static char *text_of(dn_context *context, const dn_task *task)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_put_task(&text, task);
    return dn_writer_text(&text);
}

/* Returns whether to write the task. The folder's own, given as --task, stays as the user left it, unless
 * the flags add to it: it would then not be the task of these hulls. */
static bool open_output(dn_context *context, dn_mesh_job *self)
{
    const dn_task_def *def = self->def;
    dn_output *output = &self->job.output;
    dn_output_open(context, output);
    bool is_whole =
        def->file && !def->prompt && def->image_count == 0 &&
        strcmp(text_of(context, &self->stated.task), text_of(context, &self->stated.file_task)) == 0;
    bool writes_task = !is_whole || !dn_output_keep(output, TASK_FILE, def->file);
    if (writes_task && def->file)
        dn_output_extend(output, TASK_FILE, def->file);
    if (writes_task)
        dn_output_check(context, output, TASK_FILE);
    dn_asset_check_output(context, output);
    dn_output_sweep(context, output, "hulls");
    dn_output_sweep(context, output, "local");
    /* Their number is not known yet, and one that stayed would be taken for part of the collider. */
    dn_output_check_all(context, output, "hulls", "hull_[0-9][0-9][0-9].obj");
    dn_output_check(context, output, "hulls/hull_000.obj");
    return writes_task;
}

static void warn_about_asset(dn_context *context, dn_report *report)
{
    const dn_asset *asset = report->asset;
    int wide = dn_count_wide_hulls(context, &report->collider->pieces);
    if (wide > 0)
        dn_report_warn(context, report,
                       "With a face of over %d corners, which MJX collides inaccurately: %d of %d hulls. "
                       "--max-vertices %d prevents that.",
                       DN_MAX_FACE_CORNERS, wide, report->collider->pieces.count, DN_MAX_FACE_CORNERS);
    if (asset->inertia.sheet_thickness > 0)
        dn_report_warn(
            context, report, "Surfaces that enclose nothing count as %.3g mm thick for mass and inertia.%s",
            1000 * asset->inertia.sheet_thickness,
            dn_task_states(report->task, DN_TASK_MASS, "mass") ? "" : " --mass sets the real mass.");
    if (asset->is_far)
        dn_report_warn(
            context, report,
            "The mesh is %.0f m from its origin, and stays there. Engines hold vertices as floats, so "
            "their files use the copies in local/, placed at (%.9g, %.9g, %.9g).",
            v3_length(asset->origin), asset->origin.x, asset->origin.y, asset->origin.z);
}

static void add_partner(dn_context *context, dn_mesh_job *self, const dn_partner *partner)
{
    const dn_task_shape *shape = &self->task->interactions.items[partner->insertions.items[0]].shape;
    dn_asset asset = dn_asset_describe(context, partner->collider, partner->subject.mesh,
                                       dn_path_stem(context, shape->file), dn_task_mass(&partner->task),
                                       dn_run_of(context));
    dn_output *output = &self->job.output;
    output->subfolder = partner->name;
    dn_asset_write(context, &asset, output);
    dn_report report = {.mesh_path = shape->file,
                        .task = &partner->task,
                        .collider = partner->collider,
                        .asset = &asset,
                        .checked = partner->checked,
                        .cpu_seconds = NAN,
                        .wall_seconds = NAN};
    for (int i = 0; i < self->partners.count; i++)
        if (self->partners.items[i].mesh == shape->mesh)
            report.file = self->partners.items[i];
    dn_put_report(dn_output_add(context, output, "report.json"), &report);
    output->subfolder = NULL;
}

static void collide(dn_context *context, void *argument)
{
    dn_mesh_job *self = argument;
    dn_job *job = &self->job;
    dn_mesh_job_start(context, self, &dn_collide_options);
    if (job->has_output) {
        open_output(context, self);
        dn_job_approve_reports(context, job, "report.json");
    }
    dn_mesh_job_compile(context, self);

    dn_collider *collider = dn_decomposition_run(context, dn_nesting_decomposition(context, &self->compiled));
    dn_collider_keep(context, collider);
    job->collider = collider;
    dn_mesh_job_judge(context, self, true);
    dn_partners partners =
        dn_decompose_partners(context, self->task, &self->compiled, collider, &self->report->checked);
    job->passed = self->report->checked.passed;
    for (int i = 0; i < partners.count; i++)
        DN_PUSH(context, job->partners, partners.items[i].collider);
    dn_asset *asset = DN_NEW(context, dn_asset, 1);
    const char *name = self->def->name ? self->def->name : dn_path_stem(context, self->path);
    *asset = dn_asset_describe(context, collider, self->subject.mesh, name, dn_task_mass(self->task),
                               dn_run_of(context));
    self->report->asset = asset;
    warn_about_asset(context, self->report);

    job->task = text_of(context, self->task);
    if (job->has_output) {
        bool writes_task = open_output(context, self);
        dn_asset_write(context, asset, &job->output);
        for (int i = 0; i < partners.count; i++)
            add_partner(context, self, &partners.items[i]);
        if (writes_task)
            dn_put(dn_output_add(context, &job->output, TASK_FILE), job->task);
    }
    dn_mesh_job_finish(context, self);
}

dn_status dn_task_collide(const char *path, const dn_mesh_def *mesh, const dn_task_def *def,
                          const dn_output_def *output, const dn_run_def *run, dn_job **job, dn_error *error)
{
    dn_mesh_job self = {.path = path, .arrays = mesh, .def = def};
    return dn_mesh_job_perform((dn_job_call){"collide", path, output, run, job, error}, &self, collide,
                               &self);
}

const dn_collider *dn_job_partner(const dn_job *job, size_t index)
{
    return job && index < (size_t)job->partners.count ? job->partners.items[index] : NULL;
}

bool dn_job_get_inertia(const dn_job *job, dn_inertia_info *info)
{
    if (!job || !job->collider_report || !job->collider_report->asset)
        return false;
    const dn_inertia *inertia = &job->collider_report->asset->inertia;
    dn_inertia_info own = {sizeof own, .mass = inertia->mass};
    v3_store(own.centre, inertia->centre);
    memcpy(own.inertia, inertia->tensor, sizeof own.inertia);
    dn_sized_copy(info, &own);
    return true;
}
