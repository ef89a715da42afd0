/* Steps worlds, and takes the caller's commands between steps. */
#include "sim/dynamics/step.h"

#include "sim/dynamics/film_step.h"
#include "sim/dynamics/grasps.h"
#include "sim/dynamics/health.h"
#include "sim/dynamics/substep.h"
#include "sim/dynamics/world.h"
#include "sim/model/parameters.h"

#include <float.h>

dn_health_state dn_world_step(dn_world *world)
{
    if (!world || world->state->level == DN_HEALTH_INVALID)
        return DN_HEALTH_INVALID;
    dn_begin_step(world);
    world->solver.iterations = 0;
    for (dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        object->state->contact_force = v3(0, 0, 0);
        if (object->gripper)
            object->gripper->state->force = object->gripper->state->torque = v3(0, 0, 0);
    }
    if (world->films)
        dn_films_step(world);
    else
        dn_take_substeps(world, 0, world->substeps);
    dn_check_step_health(world);
    if (world->state->level != DN_HEALTH_INVALID) {
        world->state->steps++;
        dn_update_grasps(world, dn_world_time(world));
    }
    return (dn_health_state)world->state->level;
}

typedef struct batch {
    dn_world *const *worlds;
    size_t count, steps;
} batch;

static void step_one(dn_context *context, int index, void *argument)
{
    const batch *call = argument;
    for (size_t step = 0; step < call->steps && dn_world_step(call->worlds[index]) != DN_HEALTH_INVALID;
         step++)
        if (step % 256 == 255)
            dn_poll(context);
}

static void step_all(dn_context *context, void *argument)
{
    const batch *call = argument;
    dn_parallel_for(context, (int)call->count, step_one, argument);
}

dn_status dn_worlds_step(dn_world *const *worlds, size_t count, size_t steps, const dn_run_def *run,
                         dn_error *error)
{
    if (count > INT32_MAX || (count > 0 && !worlds))
        return dn_error_set(error, DN_INVALID_INPUT, "dn_worlds_step needs a list of at most %d worlds",
                            INT32_MAX);
    return dn_run(run, step_all, &(batch){worlds, count, steps}, error);
}

bool dn_all_within(const double *values, int count, double bound)
{
    for (int i = 0; values && i < count; i++)
        if (!(fabs(values[i]) <= bound))
            return false;
    return values != NULL;
}

bool dn_is_usable_pose(const dn_pose *pose)
{
    return pose && dn_all_within(pose->position, 3, DN_MAX_POSITION) &&
           dn_all_within(pose->orientation, 4, 1e9) && !dn_all_within(pose->orientation, 4, 1e-9);
}

dn_status dn_world_move(dn_world *world, int object, const dn_pose *pose, dn_error *error)
{
    const dn_object *moved = dn_object_at(world, object);
    if (!moved || moved->motion != DN_MOTION_KINEMATIC)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "object %d cannot be moved; name a gripper or a kinematic body", object);
    if (!dn_is_usable_pose(pose))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the pose for object %d is not usable; give a position within %g m, and a "
                            "quaternion that is not zero",
                            object, DN_MAX_POSITION);
    moved->state->goal = dn_placement_of_pose(pose);
    moved->state->is_moved = 1;
    return DN_OK;
}

dn_status dn_world_move_position(dn_world *world, int object, const double position[3], dn_error *error)
{
    const dn_object *moved = dn_object_at(world, object);
    if (!moved || !position)
        return dn_world_move(world, object, NULL, error);
    quat turn = moved->state->is_moved ? moved->state->goal.rotation : moved->state->place.rotation;
    dn_status status =
        dn_world_move(world, object, &(dn_pose){{position[0], position[1], position[2]}, {1}}, error);
    if (status == DN_OK)
        moved->state->goal.rotation = turn;
    return status;
}

dn_status dn_world_set_vacuum(dn_world *world, int gripper, dn_vacuum vacuum, dn_error *error)
{
    const dn_object *tool = dn_object_at(world, gripper);
    if (!tool || !tool->gripper || (unsigned)vacuum > DN_VACUUM_BLOW_OFF)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "cannot set vacuum %d on object %d; give a gripper and a dn_vacuum", (int)vacuum,
                            gripper);
    tool->gripper->state->mode = vacuum;
    return DN_OK;
}

dn_status dn_world_set_wrench(dn_world *world, int object, const double force[3], const double torque[3],
                              dn_error *error)
{
    const dn_object *pushed = dn_object_at(world, object);
    if (!pushed || pushed->motion != DN_MOTION_DYNAMIC)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "object %d takes no wrench; name a dynamic body or a carton that is not fixed",
                            object);
    if (!dn_all_within(force, 3, DBL_MAX) || !dn_all_within(torque, 3, DBL_MAX))
        return dn_error_set(
            error, DN_INVALID_INPUT,
            "the wrench for object %d is not finite; give three numbers for each of force and torque",
            object);
    pushed->state->force = v3_load(force);
    pushed->state->torque = v3_load(torque);
    return DN_OK;
}
