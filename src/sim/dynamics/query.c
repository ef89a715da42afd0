/* Queries on a world. Each answer comes from the saved state alone, so it is the same after a restore. */
#include "core/base/sized.h"
#include "sim/carton/deflection.h"
#include "sim/dynamics/film_query.h"
#include "sim/dynamics/grasps.h"
#include "sim/dynamics/world.h"

double dn_world_time(const dn_world *world)
{
    return world ? world->state->steps * world->step : 0;
}

size_t dn_world_object_count(const dn_world *world)
{
    return world ? (size_t)world->object_count : 0;
}

int dn_world_find(const dn_world *world, const char *name)
{
    for (int i = 0; world && name && *name && i < world->object_count; i++)
        if (strcmp(world->objects[i].name, name) == 0)
            return i;
    return -1;
}

/* Returns the discrete energy that the integrator conserves, which is that of half a substep ago. */
static double bending_energy(const dn_object *carton, double substep)
{
    double energy = 0;
    for (int i = 0; i < carton->modes.count; i++) {
        double rate = carton->rates[i], amplitude = carton->amplitudes[i] - substep / 2 * rate;
        energy += (carton->modes.modal_masses[i] * rate * rate +
                   carton->modes.eigenvalues[i] * amplitude * amplitude) /
                  2;
    }
    return energy;
}

bool dn_world_get_object(const dn_world *world, int object, dn_object_state *state)
{
    const dn_object *found = dn_object_at(world, object);
    if (!found)
        return false;
    const dn_object_vars *vars = found->state;
    dn_object_state ours = {.size = sizeof ours,
                            .name = found->name,
                            .kind = found->kind,
                            .motion = found->motion,
                            .mass = found->mass.mass,
                            .energy = found->meshed ? dn_meshed_carton_energy(found->meshed)
                                                    : bending_energy(found, world->substep),
                            .deflection = vars->deflection};
    v3_store(ours.contact_force, vars->contact_force);
    if (found->kind == DN_OBJECT_FILM) {
        dn_film_describe(world, object, &ours);
        dn_sized_copy(state, &ours);
        return true;
    }
    dn_placement place = dn_object_placement(found, dn_dense_of(world));
    v3_store(ours.pose.position, place.position);
    ours.pose.orientation[0] = place.rotation.w;
    v3_store(ours.pose.orientation + 1, place.rotation.v);
    v3_store(ours.centre_of_mass, vars->place.position);
    v3_store(ours.velocity, vars->velocity);
    vec3 rate = vars->momentum;
    if (found->motion == DN_MOTION_DYNAMIC) {
        mat3 inertia = dn_object_inertia(found, dn_dense_of(world), world->substep),
             inverse = m3_inverse(&inertia);
        rate = q_rotate(vars->place.rotation,
                        m3_mul(&inverse, q_rotate(q_inverse(vars->place.rotation), vars->momentum)));
        v3_store(ours.angular_momentum, vars->momentum);
        ours.energy +=
            (found->mass.mass * v3_dot(vars->velocity, vars->velocity) + v3_dot(rate, vars->momentum)) / 2;
    }
    v3_store(ours.angular_velocity, rate);
    dn_sized_copy(state, &ours);
    return true;
}

static const dn_gripper *gripper_at(const dn_world *world, int index)
{
    return dn_object_at(world, index) ? world->objects[index].gripper : NULL;
}

bool dn_world_get_gripper(const dn_world *world, int gripper, dn_gripper_state *state)
{
    const dn_gripper *found = gripper_at(world, gripper);
    if (!found)
        return false;
    dn_gripper_state ours = {.size = sizeof ours,
                             .vacuum = (dn_vacuum)found->state->mode,
                             .manifold_vacuum = found->state->manifold_vacuum,
                             .cup_count = (size_t)found->cups.count};
    v3_store(ours.force, found->state->force);
    v3_store(ours.torque, found->state->torque);
    double holding = 0, slip = 0;
    DN_EACH (cup, found->cups.count) {
        bool is_held = false;
        dn_object_under_cup(found, cup, &is_held);
        holding += is_held;
        slip = dn_max(slip, found->cups.state[cup / DN_WIDE].slip.at[cup % DN_WIDE]);
    }
    ours.holding_cups = (size_t)dn_warp_sum(holding);
    ours.slip = dn_warp_max(slip);
    dn_sized_copy(state, &ours);
    return true;
}

bool dn_world_get_cup(const dn_world *world, int gripper, size_t cup, dn_cup_state *state)
{
    const dn_gripper *found = gripper_at(world, gripper);
    if (!found || cup >= (size_t)found->cups.count)
        return false;
    const dn_cup_vars *vars = &found->cups.state[cup / DN_WIDE];
    const wide3_slot *place = &found->cups.work[cup / DN_WIDE].place;
    size_t lane = cup % DN_WIDE;
    dn_cup_state ours = {.size = sizeof ours,
                         .position = {place->x.at[lane], place->y.at[lane], place->z.at[lane]},
                         .extension = vars->bellows[0].at[lane],
                         .tilt = {vars->bellows[1].at[lane] / found->cups.radius,
                                  vars->bellows[2].at[lane] / found->cups.radius},
                         .vacuum = vars->vacuum.at[lane],
                         .slip = vars->slip.at[lane],
                         .compression = vars->compression.at[lane]};
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        ours.sectors[j] = vars->seals[j].at[lane];
        ours.seal += ours.sectors[j] / DN_SEAL_SECTORS;
        ours.wear += vars->wear[j].at[lane] / DN_SEAL_SECTORS;
    }
    ours.object = dn_object_under_cup(found, (int)cup, &ours.holding);
    dn_sized_copy(state, &ours);
    return true;
}

static double time_or_nan(double time)
{
    return time < 0 ? NAN : time;
}

bool dn_world_get_grasp(const dn_world *world, int gripper, int object, dn_grasp_state *state)
{
    if (!gripper_at(world, gripper) || object < 0 || object >= world->solid_count)
        return false;
    const dn_grasp_record *grasp = dn_grasp_of(world, gripper, object);
    dn_grasp_state ours = {sizeof ours, grasp->held != 0, time_or_nan(grasp->held_at),
                           time_or_nan(grasp->lost_at), time_or_nan(grasp->released_at)};
    dn_sized_copy(state, &ours);
    return true;
}

bool dn_world_get_deflection(const dn_world *world, int carton, dn_face face, double u, double v,
                             double *deflection)
{
    const dn_object *found = dn_object_at(world, carton);
    if (!found || found->kind != DN_OBJECT_CARTON || (unsigned)face >= DN_FACES || !deflection)
        return false;
    if (found->meshed) {
        dn_transform frame = dn_transform_of(dn_object_placement(found, dn_dense_of(world)));
        dn_carton_mesh_point location =
            dn_meshed_carton_point_at(found->meshed, face, dn_face_point(found->meshed->inner, face, u, v));
        *deflection = dn_meshed_carton_deflection(found->meshed, &frame, face, &location);
        return true;
    }
    double q[DN_MAX_FACE_MODES];
    vec3 gradient;
    if (found->modes.count > 0)
        dn_face_coordinates(&found->modes, dn_dense_of(world), found->amplitudes, face, q);
    *deflection =
        dn_face_sample(&found->modes, face, q, dn_face_point(found->modes.sides, face, u, v), &gradient);
    return true;
}

size_t dn_world_get_frequencies(const dn_world *world, int carton, double *frequencies, size_t most)
{
    size_t count = dn_object_at(world, carton) ? (size_t)world->objects[carton].modes.count : 0;
    for (size_t i = 0; frequencies && i < count && i < most; i++)
        frequencies[i] = sqrt(world->objects[carton].modes.eigenvalues[i]) / (2 * DN_PI);
    return count;
}
