/* Batched calls, to amortise foreign-function overhead. */
#include <dunnage/batch.h>

#include "core/base/context.h"
#include "core/base/sized.h"
#include "sim/coupling/episode.h"

static dn_status refuse_null(dn_error *error)
{
    return dn_error_set(error, DN_INVALID_INPUT, "an array is NULL; give one with an item for each world");
}

static dn_status report_world_error(size_t world, const dn_error *cause, dn_error *error)
{
    return dn_error_set(error, cause->status, "world %zu: %s", world, cause->message);
}

dn_status dn_worlds_move(dn_world *const *worlds, size_t count, int object, const dn_pose *poses,
                         dn_error *error)
{
    if (count > 0 && (!worlds || !poses))
        return refuse_null(error);
    dn_error cause;
    for (size_t i = 0; i < count; i++)
        if (dn_world_move(worlds[i], object, &poses[i], &cause) != DN_OK)
            return report_world_error(i, &cause, error);
    return DN_OK;
}

dn_status dn_worlds_move_position(dn_world *const *worlds, size_t count, int object, const double *positions,
                                  dn_error *error)
{
    if (count > 0 && (!worlds || !positions))
        return refuse_null(error);
    dn_error cause;
    for (size_t i = 0; i < count; i++)
        if (dn_world_move_position(worlds[i], object, positions + 3 * i, &cause) != DN_OK)
            return report_world_error(i, &cause, error);
    return DN_OK;
}

dn_status dn_worlds_set_vacuum(dn_world *const *worlds, size_t count, int gripper, const dn_vacuum *vacuums,
                               dn_error *error)
{
    if (count > 0 && (!worlds || !vacuums))
        return refuse_null(error);
    dn_error cause;
    for (size_t i = 0; i < count; i++)
        if (dn_world_set_vacuum(worlds[i], gripper, vacuums[i], &cause) != DN_OK)
            return report_world_error(i, &cause, error);
    return DN_OK;
}

dn_status dn_worlds_set_wrench(dn_world *const *worlds, size_t count, int object, const double *forces,
                               const double *torques, dn_error *error)
{
    if (count > 0 && (!worlds || !forces || !torques))
        return refuse_null(error);
    dn_error cause;
    for (size_t i = 0; i < count; i++)
        if (dn_world_set_wrench(worlds[i], object, forces + 3 * i, torques + 3 * i, &cause) != DN_OK)
            return report_world_error(i, &cause, error);
    return DN_OK;
}

void dn_worlds_get_time(dn_world *const *worlds, size_t count, double *times)
{
    for (size_t i = 0; worlds && times && i < count; i++)
        times[i] = dn_world_time(worlds[i]);
}

void dn_worlds_get_health(dn_world *const *worlds, size_t count, dn_health *healths)
{
    for (size_t i = 0; worlds && healths && i < count; i++)
        dn_world_get_health(worlds[i], dn_sized_item(healths, i));
}

bool dn_worlds_get_object(dn_world *const *worlds, size_t count, int object, dn_object_state *states)
{
    for (size_t i = 0; i < count; i++)
        if (!worlds || !states || !dn_world_get_object(worlds[i], object, dn_sized_item(states, i)))
            return false;
    return true;
}

bool dn_worlds_get_gripper(dn_world *const *worlds, size_t count, int gripper, dn_gripper_state *states)
{
    for (size_t i = 0; i < count; i++)
        if (!worlds || !states || !dn_world_get_gripper(worlds[i], gripper, dn_sized_item(states, i)))
            return false;
    return true;
}

bool dn_worlds_get_grasp(dn_world *const *worlds, size_t count, int gripper, int object,
                         dn_grasp_state *states)
{
    for (size_t i = 0; i < count; i++)
        if (!worlds || !states || !dn_world_get_grasp(worlds[i], gripper, object, dn_sized_item(states, i)))
            return false;
    return true;
}

bool dn_worlds_get_film(dn_world *const *worlds, size_t count, int film, dn_film_state *states)
{
    for (size_t i = 0; i < count; i++)
        if (!worlds || !states || !dn_world_get_film(worlds[i], film, dn_sized_item(states, i)))
            return false;
    return true;
}

bool dn_worlds_get_cups(dn_world *const *worlds, size_t count, int gripper, size_t cup_count,
                        dn_cup_state *states)
{
    for (size_t i = 0; i < count; i++)
        for (size_t cup = 0; cup < cup_count; cup++)
            if (!worlds || !states ||
                !dn_world_get_cup(worlds[i], gripper, cup, dn_sized_item(states, i * cup_count + cup)))
                return false;
    return true;
}

static dn_status check_episodes(dn_world *const *worlds, size_t count, dn_error *error)
{
    if (count > INT32_MAX)
        return dn_error_set(error, DN_LIMIT_EXCEEDED, "there are %zu worlds; give at most %d", count,
                            INT32_MAX);
    dn_error cause;
    for (size_t i = 0; i < count; i++)
        if (dn_episode_check_world(worlds[i], &cause) != DN_OK)
            return report_world_error(i, &cause, error);
    return DN_OK;
}

dn_status dn_worlds_start_episodes(dn_world *const *worlds, size_t count, const bool *mask,
                                   const double *goals, dn_episode *episodes, dn_outcome *outcomes,
                                   dn_error *error)
{
    if (count > 0 && !(worlds && mask && goals && episodes && outcomes))
        return refuse_null(error);
    dn_status status = check_episodes(worlds, count, error);
    for (size_t i = 0; status == DN_OK && i < count; i++)
        dn_episode_start(worlds[i], mask[i] ? goals + 2 * i : NULL, &episodes[i], &outcomes[i]);
    return status;
}

typedef struct act_call {
    dn_world *const *worlds;
    int count;
    const double *actions;
    dn_episode *episodes;
    dn_outcome *outcomes;
} act_call;

static void act_in_one(dn_context *context, int index, void *argument)
{
    (void)context;
    const act_call *call = argument;
    for (int step = 0; step < DN_STEPS_PER_ACTION; step++) {
        dn_episode_drive(call->worlds[index],
                         step == 0 ? call->actions + DN_ACTION_SIZE * (size_t)index : NULL,
                         &call->episodes[index]);
        dn_world_step(call->worlds[index]);
    }
    dn_episode_evaluate(call->worlds[index], &call->episodes[index], &call->outcomes[index]);
}

static void act_in_all(dn_context *context, void *argument)
{
    const act_call *call = argument;
    dn_parallel_for(context, call->count, act_in_one, argument);
}

dn_status dn_worlds_act(dn_world *const *worlds, size_t count, const double *actions, dn_episode *episodes,
                        dn_outcome *outcomes, const dn_run_def *run, dn_error *error)
{
    if (count > 0 && !(worlds && actions && episodes && outcomes))
        return refuse_null(error);
    dn_status status = check_episodes(worlds, count, error);
    return status != DN_OK
               ? status
               : dn_run(run, act_in_all, &(act_call){worlds, (int)count, actions, episodes, outcomes}, error);
}
