/* The substep's pipeline: drives and loads, collision detection, the contact solve, and integration. */
#include "sim/dynamics/substep.h"

#include "core/base/assert.h"
#include "sim/dynamics/contact_search.h"
#include "sim/dynamics/cup_contacts.h"
#include "sim/dynamics/solver.h"
#include "sim/dynamics/world.h"

static void apply_load(const dn_world *world, const dn_load *load, double time)
{
    const dn_load_def *def = &load->def;
    if (time < def->start || (def->end != DN_AUTO && time >= def->end))
        return;
    double fraction = time < def->start + def->ramp ? (time - def->start) / def->ramp : 1;
    dn_object *object = load->object;
    vec3 point = v3_load(def->point), torque = v3_scale(v3_load(def->torque), fraction);
    if (object->meshed) {
        if (def->face >= 0)
            dn_meshed_carton_add_pressure(object->meshed, def->face, fraction * def->pressure);
        dn_meshed_carton_add_force(object->meshed, v3_scale(v3_load(def->force), fraction), point, def->face);
        dn_meshed_carton_add_torque(object->meshed, torque);
        return;
    }
    if (def->face >= 0) {
        point.at[def->face / 2] = dn_face_sign(def->face) * object->modes.sides.at[def->face / 2] / 2;
        dn_object_add_pressure(object, dn_dense_of(world), def->face, fraction * def->pressure);
    }
    dn_object_add_force(object, dn_dense_of(world), v3_scale(v3_load(def->force), fraction),
                        dn_to_world(&object->frame, point), def->face);
    dn_object_add_torque(object, dn_dense_of(world), torque);
}

/* Gravity does no work on a free carton's modes, which carry no momentum. A fixed carton's faces sag. */
static void apply_gravity(const dn_world *world, dn_object *object)
{
    object->force = v3_mul_add(object->force, world->gravity, object->mass.mass);
    if (object->motion == DN_MOTION_STATIC && object->modes.count > 0)
        dn_dense_of(world)->add_transposed(object->modes.gravity_loads, 3, object->modes.count,
                                           m3_mul_transposed(&object->frame.axes, world->gravity).at,
                                           object->loads);
}

/* Applies the loads of the last film solve. A meshed carton takes the caller's wrench here too. */
static void apply_film_loads(const dn_world *world)
{
    for (int i = 0; i < world->solid_count; i++) {
        dn_object *object = &world->objects[i];
        const dn_obstacle *obstacle = &world->films->obstacles[i];
        if (object->meshed) {
            dn_meshed_carton_add_force(object->meshed, object->state->force, object->mass.centre, -1);
            dn_meshed_carton_add_torque(object->meshed, object->state->torque);
        }
        if (obstacle->count == 0)
            continue;
        object->force = v3_add(object->force, v3_load(obstacle->load));
        object->torque = v3_add(object->torque, v3_load(obstacle->load + 3));
        for (int k = 0; k < object->modes.count; k++)
            object->loads[k] += obstacle->load[DN_RIGID_DOFS + k];
    }
}

static dn_placement next_placement(const dn_world *world, const dn_object *object, int substep, double time)
{
    const dn_object_vars *state = object->state;
    if (state->is_moved == 0)
        return dn_drive_at(&object->drive, time);
    double fraction = 1.0 / (world->substeps - substep);
    return fraction == 1 ? state->goal
                         : (dn_placement){v3_lerp(state->place.position, state->goal.position, fraction),
                                          q_mix(state->place.rotation, state->goal.rotation, fraction)};
}

static void take_substep(dn_world *world, int substep)
{
    double count = world->state->steps * world->substeps + substep, h = world->substep;
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++) {
        if (object->motion == DN_MOTION_KINEMATIC)
            object->next = next_placement(world, object, substep, (count + 1) * h);
        if (object->motion != DN_MOTION_STATIC || object->modes.count > 0)
            dn_object_begin(object, dn_dense_of(world), h);
        if (object->gripper)
            dn_gripper_apply_events(object->gripper, (count - 0.5) * h, (count + 0.5) * h);
        if (dn_object_responds(object))
            apply_gravity(world, object);
    }
    for (int i = 0; i < world->load_count; i++)
        apply_load(world, &world->loads[i], (count + 1e-6) * h);
    if (DN_WARP == 1 && world->films) /* A GPU has no films. */
        apply_film_loads(world);
    dn_find_contacts(world);
    dn_find_cup_contacts(world);
    dn_solve(world);
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++)
        dn_object_integrate(object, dn_dense_of(world), h);
}

void dn_take_substeps(dn_world *world, int first, int count)
{
    DN_ASSERT(first >= 0 && first + count <= world->substeps);
    for (int substep = first; substep < first + count && !(world->diagnostics.flags & DN_FLAG_NONFINITE);
         substep++)
        take_substep(world, substep);
}
