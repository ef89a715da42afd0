#include "jobs/run_margin.h"

#include "core/base/sized.h"

typedef struct speeding {
    dn_run_job *run;
    int world;
    double *speeds; /* of each gripper as the scene has it; 0 with no trajectory */
    int gripper_count;
} speeding;

/* By the very changes that a user would make to check the result. */
static void create_faster(dn_context *context, double factor, dn_world **world, const void *argument)
{
    const speeding *call = argument;
    int count = call->run->scene.sets.count;
    dn_scene_change *changes = dn_resize(context, dn_run_changes(context, call->run, call->world),
                                         (size_t)count + (size_t)call->gripper_count, sizeof *changes);
    for (int i = 0; i < call->gripper_count; i++)
        if (call->speeds[i] > 0)
            changes[count++] =
                (dn_scene_change){.path = dn_format(context, "grippers[%d].trajectory.speed", i),
                                  .number = factor * call->speeds[i]};
    dn_scene_world created;
    dn_error error;
    if (dn_scene_create_world(&call->run->scene.file, changes, count, &created, &error) != DN_OK)
        dn_fail(context, error.status, "at %g times the speed: %s", factor, error.message);
    *world = created.world;
    while (count > call->run->scene.sets.count)
        dn_release(context, (void *)changes[--count].path);
    dn_release(context, changes);
}

static void find_margin(dn_context *context, int index, void *argument)
{
    dn_run_job *self = argument;
    dn_world_result *result = &self->result->worlds[index];
    dn_scene_world *live = dn_run_create_world(context, self, index);
    speeding call = {self, index, DN_NEW(context, double, self->result->first_film), 0};
    for (int i = 0; i < self->result->first_film; i++)
        if (self->result->objects[i].kind == DN_OBJECT_GRIPPER)
            call.speeds[call.gripper_count++] = dn_world_played_speed(live->world, i);
    dn_speed_search search = {create_faster, &call, self->trials, (double)live->steps * live->step,
                              self->def->fastest};
    result->played = dn_world_played_span(live->world);
    dn_run_destroy_world(live);
    result->limit = dn_find_speed_limit(context, &search);
    dn_release(context, call.speeds);
}

void dn_run_find_margins(dn_context *context, dn_run_job *self)
{
    if (self->def->worlds == 1)
        find_margin(context, 0, self);
    else
        dn_parallel_for(context, self->def->worlds, find_margin, self);
}

bool dn_job_get_margin(const dn_job *job, size_t world, dn_margin_info *info)
{
    if (!job || !job->run || world >= (size_t)job->run->world_count ||
        job->run->worlds[world].limit.trials.count == 0)
        return false;
    const dn_world_result *result = &job->run->worlds[world];
    const dn_speed_limit *limit = &result->limit;
    dn_sized_copy(info, &(dn_margin_info){sizeof *info, limit->holds, dn_trial_margin(limit->fastest),
                                          limit->unslid ? dn_trial_margin(limit->unslid) : NAN,
                                          dn_trial_speed(result, limit->fastest),
                                          dn_trial_duration(result, limit->fastest)});
    return true;
}
