/* Stepping, and what the caller may change between steps. */
#include "sim/dynamics/world.h"
#include "sim/model/parameters.h"

#include <float.h>

static void apply_load(const dn_world *world, const dn_load *load, double time)
{
    const dn_load_def *def = &load->def;
    if (time < def->start || (def->end != DN_AUTO && time >= def->end))
        return;
    double share = time < def->start + def->ramp ? (time - def->start) / def->ramp : 1;
    dn_object *object = load->object;
    vec3 point = v3_load(def->point), torque = v3_scale(v3_load(def->torque), share);
    if (object->shell) {
        if (def->face >= 0)
            dn_shell_press(object->shell, def->face, share * def->pressure);
        dn_shell_push(object->shell, v3_scale(v3_load(def->force), share), point, def->face);
        dn_shell_twist(object->shell, torque);
        return;
    }
    if (def->face >= 0) {
        point.at[def->face / 2] = dn_face_sign(def->face) * object->modes.sides.at[def->face / 2] / 2;
        dn_object_press(object, dn_dense_of(world), def->face, share * def->pressure);
    }
    dn_object_push(object, dn_dense_of(world), v3_scale(v3_load(def->force), share),
                   dn_to_world(&object->frame, point), def->face);
    dn_object_twist(object, dn_dense_of(world), torque);
}

/* Gravity does no work on the modes of a free carton, which carry no momentum. A fixed one's faces sag. */
static void apply_gravity(const dn_world *world, dn_object *object)
{
    object->push = v3_mul_add(object->push, world->gravity, object->mass.mass);
    if (object->motion == DN_MOTION_STATIC && object->modes.count > 0)
        dn_dense_of(world)->add_transposed(object->modes.weights, 3, object->modes.count,
                                           m3_mul_transposed(&object->frame.axes, world->gravity).at,
                                           object->loads);
}

static dn_placement next_placement(const dn_world *world, const dn_object *object, int substep, double time)
{
    const dn_object_memory *memory = object->memory;
    if (memory->is_moved == 0)
        return dn_drive_at(&object->drive, time);
    double share = 1.0 / (world->substeps - substep);
    return share == 1 ? memory->goal
                      : (dn_placement){v3_mix(memory->place.position, memory->goal.position, share),
                                       q_mix(memory->place.turn, memory->goal.turn, share)};
}

static void take_substep(dn_world *world, int substep)
{
    double count = world->memory->steps * world->substeps + substep, h = world->substep;
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++) {
        if (object->motion == DN_MOTION_KINEMATIC)
            object->next = next_placement(world, object, substep, (count + 1) * h);
        if (object->motion != DN_MOTION_STATIC || object->modes.count > 0)
            dn_object_begin(object, dn_dense_of(world), h);
        if (object->gripper)
            dn_gripper_follow_events(object->gripper, (count - 0.5) * h, (count + 0.5) * h);
        if (dn_object_responds(object))
            apply_gravity(world, object);
    }
    for (int i = 0; i < world->load_count; i++)
        apply_load(world, &world->loads[i], (count + 1e-6) * h);
    if (world->films)
        dn_films_load(world);
    dn_find_contacts(world);
    dn_find_cup_contacts(world);
    dn_solve(world);
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++)
        dn_object_advance(object, dn_dense_of(world), h);
}

void dn_take_substeps(dn_world *world, int first, int count)
{
    for (int substep = first; substep < first + count && !(world->findings.flags & DN_FLAG_NONFINITE);
         substep++)
        take_substep(world, substep);
}

dn_health_state dn_world_step(dn_world *world)
{
    if (!world || world->memory->level == DN_HEALTH_INVALID)
        return DN_HEALTH_INVALID;
    dn_begin_step(world);
    world->solver.iterations = 0;
    for (dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        object->memory->contact_force = v3(0, 0, 0);
        if (object->gripper)
            object->gripper->memory->force = object->gripper->memory->torque = v3(0, 0, 0);
    }
    if (world->films)
        dn_films_step(world);
    else
        dn_take_substeps(world, 0, world->substeps);
    dn_judge_step(world);
    if (world->memory->level != DN_HEALTH_INVALID) {
        world->memory->steps++;
        dn_follow_grasps(world);
    }
    return (dn_health_state)world->memory->level;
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

bool dn_are_within(const double *values, int count, double most)
{
    for (int i = 0; values && i < count; i++)
        if (!(fabs(values[i]) <= most))
            return false;
    return values != NULL;
}

bool dn_is_usable_pose(const dn_pose *pose)
{
    return pose && dn_are_within(pose->position, 3, DN_FARTHEST_PLACE) &&
           dn_are_within(pose->orientation, 4, 1e9) && !dn_are_within(pose->orientation, 4, 1e-9);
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
                            object, DN_FARTHEST_PLACE);
    moved->memory->goal = dn_placement_of_pose(pose);
    moved->memory->is_moved = 1;
    return DN_OK;
}

dn_status dn_world_move_position(dn_world *world, int object, const double position[3], dn_error *error)
{
    const dn_object *moved = dn_object_at(world, object);
    if (!moved || !position)
        return dn_world_move(world, object, NULL, error);
    quat turn = moved->memory->is_moved ? moved->memory->goal.turn : moved->memory->place.turn;
    dn_status status =
        dn_world_move(world, object, &(dn_pose){{position[0], position[1], position[2]}, {1}}, error);
    if (status == DN_OK)
        moved->memory->goal.turn = turn;
    return status;
}

dn_status dn_world_set_vacuum(dn_world *world, int gripper, dn_vacuum vacuum, dn_error *error)
{
    const dn_object *tool = dn_object_at(world, gripper);
    if (!tool || !tool->gripper || (unsigned)vacuum > DN_VACUUM_BLOW_OFF)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "cannot set vacuum %d on object %d; give a gripper and a dn_vacuum", (int)vacuum,
                            gripper);
    tool->gripper->memory->mode = vacuum;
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
    if (!dn_are_within(force, 3, DBL_MAX) || !dn_are_within(torque, 3, DBL_MAX))
        return dn_error_set(
            error, DN_INVALID_INPUT,
            "the wrench for object %d is not finite; give three numbers for each of force and torque",
            object);
    pushed->memory->force = v3_load(force);
    pushed->memory->torque = v3_load(torque);
    return DN_OK;
}
