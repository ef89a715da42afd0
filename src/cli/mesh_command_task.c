#include "cli/mesh_command_task.h"

#include "cli/mesh_command.h"
#include "colliders/image/reference.h"
#include "colliders/prompt/prompt.h"
#include "core/geometry/mesh_repair.h"
#include "formats/task/image_file.h"
#include "formats/text/names.h"

static void read_partner(dn_context *context, mesh_job *job, dn_task_shape *shape)
{
    if (shape->kind != DN_TASK_SHAPE_MESH)
        return;
    dn_task_shape_def stated = dn_task_shape_resolve(shape, 0);
    dn_read_def def = dn_read_def_for((dn_source_def){stated.units, stated.up});
    dn_error error;
    require(context, dn_mesh_file_read(shape->file, &def, &job->run, &job->partner_file, &error), &error);
    require_unit(context, job->partner_file, shape->file, "its \"units\": ");
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(job->partner_file, &info);
    shape->mesh = dn_mesh_extended(context, info.mesh, &(dn_mesh_additions){0});
    dn_mesh_file_destroy(job->partner_file);
    job->partner_file = NULL;
}

static void add_plan(dn_context *context, mesh_job *job, const dn_plan *plan)
{
    for (int i = 0; i < plan->interactions.count; i++)
        DN_PUSH(context, job->task.interactions, plan->interactions.items[i]);
    for (int i = 0; i < plan->notes.count; i++) {
        DN_PUSH(context, job->task.notes, plan->notes.items[i]);
        DN_PUSH(context, job->report.notes, plan->notes.items[i]);
    }
    for (int i = 0; i < plan->warnings.count; i++)
        add_warning(context, &job->report, "%s", plan->warnings.items[i]);
    job->report.unused_words = plan->unused_words;
}

void assemble_task(dn_context *context, mesh_job *job)
{
    const invocation *call = job->call;
    job->task = call->task;
    job->task.interactions = (dn_interactions){0};
    job->task.notes = (dn_texts){0};
    for (int i = 0; i < call->task.notes.count; i++)
        DN_PUSH(context, job->task.notes, call->task.notes.items[i]);
    for (int i = 0; i < call->task.interactions.count; i++) {
        dn_interaction interaction = call->task.interactions.items[i];
        read_partner(context, job, &interaction.shape);
        read_partner(context, job, &interaction.blocks);
        DN_PUSH(context, job->task.interactions, interaction);
    }

    job->subject = (dn_subject){.mesh = job->report.file.mesh};
    dn_plan plan = {0};
    for (int i = 0; i < call->images.count; i++) {
        dn_image image = dn_image_read(context, call->images.items[i]);
        dn_plan_from_image(context, &job->subject, &image, call->images.items[i], &plan);
        dn_release(context, image.pixels);
    }
    if (call->prompt) {
        const char *prompt = dn_name_as_utf8(context, call->prompt);
        DN_PUSH(context, job->task.notes, dn_format(context, "From the prompt: %s", prompt));
        dn_plan_from_prompt(context, &job->subject, prompt, dn_path_stem(context, job->mesh_path), &plan);
    }
    add_plan(context, job, &plan);

    job->compiled = dn_task_compile(context, &job->task, &job->subject);
    for (int i = 0; i < job->compiled.warnings.count; i++)
        add_warning(context, &job->report, "%s", job->compiled.warnings.items[i]);
}
