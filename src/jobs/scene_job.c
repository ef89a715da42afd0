#include "jobs/scene_job.h"

typedef struct keeping {
    dn_scene scene;
    dn_heap *owner;
} keeping;

dn_status dn_scene_job_perform(dn_job_call call, const char *json, dn_scene_job *self,
                               void (*body)(dn_context *context, void *argument), void *argument)
{
    self->file = (dn_scene_file){.json = dn_json_file_or_text(call.path, json), .run = call.run};
    dn_status status = dn_job_perform(call, &self->job, body, argument);
    dn_scene_file_close(&self->file);
    return status;
}

void dn_scene_job_load(dn_context *context, dn_scene_job *self, const char *const *changes, size_t count)
{
    self->sets = dn_adopt_texts(context, changes, count, "changes");
    dn_scene_file_load(context, &self->file);
    self->changes = DN_NEW(context, dn_scene_change, count);
    for (size_t i = 0; i < count; i++)
        self->changes[i] = dn_scene_parse_change(context, &self->file, changes[i]);
}

static void keep_scene(dn_context *context, const dn_scene *scene, void *argument)
{
    keeping *kept = argument;
    kept->scene = *scene;
    dn_keep_all(context, kept->owner);
}

dn_scene dn_scene_job_read(dn_context *context, dn_scene_job *self)
{
    keeping kept = {.owner = &self->job.memory};
    dn_error error;
    dn_require(context,
               dn_scene_read(&self->file, self->changes, self->sets.count, keep_scene, &kept, &error),
               &error);
    return kept.scene;
}

void dn_scene_job_open_output(dn_context *context, dn_scene_job *self, const char *const *names, size_t count)
{
    dn_texts inputs = dn_scene_file_inputs(context, &self->file);
    dn_job_protect(context, &self->job, inputs.items, inputs.count);
    dn_output_open(context, &self->job.output);
    for (size_t i = 0; i < count; i++)
        dn_output_check(context, &self->job.output, names[i]);
}

dn_texts dn_scene_names(dn_context *context, const dn_world_def *world, dn_object_kind kind)
{
    bool are_grippers = kind == DN_OBJECT_GRIPPER;
    dn_texts names = {0};
    for (size_t i = 0; i < (are_grippers ? world->gripper_count : world->carton_count); i++)
        DN_PUSH(context, names, are_grippers ? world->grippers[i]->name : world->cartons[i]->name);
    return names;
}
