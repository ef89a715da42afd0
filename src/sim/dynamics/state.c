/* Lays out the state vector, copies it and resets it. */
#include "sim/dynamics/state.h"

#include "core/base/assert.h"
#include "core/math/random.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"

#include <string.h>

/* Reserves one part, aligned for SIMD. Before the state vector exists, it only counts. */
static void *reserve_state(dn_world *world, size_t *used, size_t bytes)
{
    size_t start = *used;
    *used += (bytes + sizeof(wide_slot) - 1) / sizeof(wide_slot) * DN_WIDE;
    return world->state_vector ? world->state_vector + start : NULL;
}

static void point_films_into_state(dn_world *world, size_t *used)
{
    dn_films *films = world->films;
    size_t count = (size_t)films->sheet.film_count, vertices = (size_t)films->sheet.vertex_count;
    films->stats = reserve_state(world, used, sizeof *films->stats);
    films->film_stats = reserve_state(world, used, count * sizeof *films->film_stats);
    films->wrenches =
        reserve_state(world, used, count * (count + (size_t)films->obstacle_count) * sizeof *films->wrenches);
    films->positions = reserve_state(world, used, vertices * sizeof(wide));
    films->velocities = reserve_state(world, used, vertices * sizeof(wide));
    films->tensions =
        reserve_state(world, used, (size_t)films->membrane.group_count * sizeof *films->tensions);
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        o->load = reserve_state(world, used, (size_t)o->count * sizeof(double));
    if (world->vbd) {
        world->vbd->supported_fractions = reserve_state(world, used, vertices * sizeof(double));
        world->layout = dn_hash(world->layout + DN_FILM_VBD);
    }
    if (films->bonds) {
        films->bonds->states = reserve_state(world, used, vertices * sizeof *films->bonds->states);
        films->bonds->labels = reserve_state(world, used, count * sizeof *films->bonds->labels);
        for (int i = 0; i < films->sheet.vertex_count; i++)
            world->layout = dn_hash(world->layout + 2 + dn_has_adhesive(films->bonds, i));
    }
    films->contact_forces =
        reserve_state(world, used, (size_t)films->constraints.capacity * sizeof *films->contact_forces);
    world->layout = dn_hash(world->layout + (uint64_t)films->constraints.capacity);
    for (int i = 0; i < 3 * films->sheet.triangle_count; i++)
        world->layout = dn_hash(world->layout + (uint64_t)films->sheet.triangles[i / 3][i % 3] + 1);
}

static size_t point_into_state(dn_world *world)
{
    size_t used = 0, grippers = (size_t)(world->rigid_count - world->solid_count);
    world->state = reserve_state(world, &used, sizeof *world->state);
    world->layout = (uint64_t)world->object_count;
    for (dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        size_t start = used, modes = (size_t)object->modes.count * sizeof(double);
        object->state = reserve_state(world, &used, sizeof *object->state);
        object->amplitudes = reserve_state(world, &used, modes);
        object->rates = reserve_state(world, &used, modes);
        if (object->gripper) {
            object->gripper->state = reserve_state(world, &used, sizeof *object->gripper->state);
            object->gripper->cups.state =
                reserve_state(world, &used, (size_t)object->gripper->cups.groups * sizeof(dn_cup_vars));
        }
        object->state_count = used - start;
        const int counts[] = {(int)object->kind, (int)object->motion, object->modes.count,
                              object->shape.count, object->gripper ? object->gripper->cups.count : 0};
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            world->layout = dn_hash(world->layout + (uint64_t)counts[i] + 1);
    }
    world->grasps =
        reserve_state(world, &used, grippers * (size_t)world->solid_count * sizeof *world->grasps);
    if (world->films)
        point_films_into_state(world, &used);
    world->fixed_state_count = used;
    world->contact_caches =
        reserve_state(world, &used, (size_t)world->contact_capacity * sizeof *world->contact_caches);
    return used;
}

void dn_state_lay_out(dn_context *context, dn_world *world)
{
    world->state_count = point_into_state(world);
    world->state_vector =
        DN_POOL_NEW(context, &world->pool, double, 2 * world->state_count + world->fixed_state_count);
    world->good_state = world->state_vector + world->state_count;
    world->initial_state = world->good_state + world->state_count;
    if (world->films)
        world->retry_state = DN_POOL_NEW(context, &world->pool, double, world->state_count);
    point_into_state(world);
    world->state->first_bad_step = world->state->worst_object = -1;
    for (int i = 0; i < (world->rigid_count - world->solid_count) * world->solid_count; i++)
        world->grasps[i] = (dn_grasp_record){0, -1, -1, -1, -1};
}

void dn_state_copy(const dn_world *world, double *to, const double *from)
{
    DN_ASSERT(to == world->state_vector || from == world->state_vector);
    const dn_films *films = world->films;
    size_t fixed = world->fixed_state_count, head = fixed;
    if (films)
        head = (size_t)((const double *)(films->contact_forces +
                                         (size_t)from[&films->stats->contact_count - world->state_vector]) -
                        world->state_vector);
    int contacts = (int)from[&world->state->contact_count - world->state_vector];
    dn_warp_copy(to, from, (int)head);
    dn_warp_copy(to + fixed, from + fixed, contacts * (int)(sizeof(dn_contact_cache) / sizeof(double)));
}

/* Substeps skip static objects, so this puts each at its def's pose and computes its frame. */
void dn_state_refresh_static(dn_world *world)
{
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++) {
        if (object->motion != DN_MOTION_STATIC)
            continue;
        memcpy(&object->state->place,
               world->initial_state + ((const double *)&object->state->place - world->state_vector),
               sizeof object->state->place);
        dn_object_begin(object, dn_dense_of(world), world->substep);
    }
}

void dn_world_reset(dn_world *world)
{
    if (!world)
        return;
    dn_warp_copy(world->state_vector, world->initial_state, (int)world->fixed_state_count);
    dn_state_refresh_static(world);
}
