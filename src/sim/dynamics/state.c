/* The flat state of a world, and its saving and restoring. */
#include "core/math/random.h"
#include "sim/dynamics/saved_state.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"

#include <string.h>

enum {
    STATE_VERSION = 1
};

#define MAGIC 0x45544154534e5544U /* "DUNSTATE" where the low byte is first */

/* Each part starts where a wide may. With no state yet, only counts. */
static void *take(dn_world *world, size_t *used, size_t bytes)
{
    size_t start = *used;
    *used += (bytes + sizeof(wide_slot) - 1) / sizeof(wide_slot) * DN_WIDE;
    return world->state ? world->state + start : NULL;
}

static void point_films_into_state(dn_world *world, size_t *used)
{
    dn_films *films = world->films;
    size_t count = (size_t)films->sheet.film_count, vertices = (size_t)films->sheet.vertex_count;
    films->memory = take(world, used, sizeof *films->memory);
    films->film_memories = take(world, used, count * sizeof *films->film_memories);
    films->wrenches =
        take(world, used, count * (count + (size_t)films->obstacle_count) * sizeof *films->wrenches);
    films->positions = take(world, used, vertices * sizeof(wide));
    films->velocities = take(world, used, vertices * sizeof(wide));
    films->tensions = take(world, used, (size_t)films->membrane.group_count * sizeof *films->tensions);
    for (dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        o->load = take(world, used, (size_t)o->count * sizeof(double));
    if (world->vbd) {
        world->vbd->borne = take(world, used, vertices * sizeof(double));
        world->layout = dn_hash(world->layout + DN_FILM_VBD);
    }
    if (films->bonds) {
        films->bonds->memories = take(world, used, vertices * sizeof *films->bonds->memories);
        films->bonds->labels = take(world, used, count * sizeof *films->bonds->labels);
        for (int i = 0; i < films->sheet.vertex_count; i++)
            world->layout = dn_hash(world->layout + 2 + dn_has_adhesive(films->bonds, i));
    }
    films->touch_memories =
        take(world, used, (size_t)films->touches.capacity * sizeof *films->touch_memories);
    world->layout = dn_hash(world->layout + (uint64_t)films->touches.capacity);
    for (int i = 0; i < 3 * films->sheet.triangle_count; i++)
        world->layout = dn_hash(world->layout + (uint64_t)films->sheet.triangles[i / 3][i % 3] + 1);
}

static size_t point_into_state(dn_world *world)
{
    size_t used = 0, grippers = (size_t)(world->rigid_count - world->solid_count);
    world->memory = take(world, &used, sizeof *world->memory);
    world->layout = (uint64_t)world->object_count;
    for (dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        size_t start = used, modes = (size_t)object->modes.count * sizeof(double);
        object->memory = take(world, &used, sizeof *object->memory);
        object->amplitudes = take(world, &used, modes);
        object->rates = take(world, &used, modes);
        if (object->gripper) {
            object->gripper->memory = take(world, &used, sizeof *object->gripper->memory);
            object->gripper->cups.memory =
                take(world, &used, (size_t)object->gripper->cups.groups * sizeof(dn_cup_memory));
        }
        object->state_count = used - start;
        const int counts[] = {(int)object->kind, (int)object->motion, object->modes.count,
                              object->shape.count, object->gripper ? object->gripper->cups.count : 0};
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            world->layout = dn_hash(world->layout + (uint64_t)counts[i] + 1);
    }
    world->grasps = take(world, &used, grippers * (size_t)world->solid_count * sizeof *world->grasps);
    if (world->films)
        point_films_into_state(world, &used);
    world->fixed_state_count = used;
    world->contact_memories =
        take(world, &used, (size_t)world->contact_capacity * sizeof *world->contact_memories);
    return used;
}

void dn_state_lay_out(dn_context *context, dn_world *world)
{
    world->state_count = point_into_state(world);
    world->state =
        DN_POOL_NEW(context, &world->pool, double, 2 * world->state_count + world->fixed_state_count);
    world->good_state = world->state + world->state_count;
    world->initial_state = world->good_state + world->state_count;
    if (world->films)
        world->retry_state = DN_POOL_NEW(context, &world->pool, double, world->state_count);
    point_into_state(world);
    world->memory->first_bad_step = world->memory->worst_object = -1;
    for (int i = 0; i < (world->rigid_count - world->solid_count) * world->solid_count; i++)
        world->grasps[i] = (dn_grasp_record){0, -1, -1, -1, -1};
}

void dn_state_copy(const dn_world *world, double *to, const double *from)
{
    const dn_films *films = world->films;
    size_t fixed = world->fixed_state_count, head = fixed;
    if (films)
        head = (size_t)((const double *)(films->touch_memories +
                                         (size_t)from[&films->memory->touch_count - world->state]) -
                        world->state);
    int contacts = (int)from[&world->memory->contact_count - world->state];
    dn_warp_copy(to, from, (int)head);
    dn_warp_copy(to + fixed, from + fixed, contacts * (int)(sizeof(dn_contact_cache) / sizeof(double)));
}

/* What never moves is not looked at again in a substep. It stays where its def put it. */
static void settle_in(dn_world *world)
{
    for (dn_object *object = world->objects; object < world->objects + world->rigid_count; object++) {
        if (object->motion != DN_MOTION_STATIC)
            continue;
        memcpy(&object->memory->place,
               world->initial_state + ((const double *)&object->memory->place - world->state),
               sizeof object->memory->place);
        dn_object_begin(object, dn_dense_of(world), world->substep);
    }
}

void dn_world_reset(dn_world *world)
{
    if (!world)
        return;
    dn_warp_copy(world->state, world->initial_state, (int)world->fixed_state_count);
    settle_in(world);
}

/* The amplitudes mean something only beside the modes that they are of. So each carton also saves a hash of
 * those, and q and q'. */
static size_t bending_count(const dn_world *world)
{
    size_t count = 0;
    for (int i = 0; i < world->solid_count; i++)
        count += world->objects[i].modes.count > 0 ? 1 + 2 * (size_t)world->objects[i].modes.count : 0;
    return count;
}

static char *put_bending(const dn_world *world, const dn_object *carton, char *place)
{
    const dn_modes *modes = &carton->modes;
    memcpy(place, &modes->hash, sizeof modes->hash);
    place += sizeof modes->hash;
    for (int which = 0; which < 2; which++, place += (size_t)modes->count * sizeof(double)) {
        double q[DN_MAX_MODES];
        dn_dense_of(world)->multiply(dn_face_shapes(modes, 0), modes->count, modes->count,
                                     which == 0 ? carton->amplitudes : carton->rates, q);
        memcpy(place, q, (size_t)modes->count * sizeof(double));
    }
    return place;
}

static const char *take_bending(const dn_world *world, const dn_object *carton, const char *place)
{
    const dn_modes *modes = &carton->modes;
    bool has_same_modes = memcmp(place, &modes->hash, sizeof modes->hash) == 0;
    place += sizeof modes->hash;
    for (int which = 0; which < 2; which++, place += (size_t)modes->count * sizeof(double)) {
        double q[DN_MAX_MODES];
        memcpy(q, place, (size_t)modes->count * sizeof(double));
        if (!has_same_modes)
            dn_modes_fit(modes, dn_dense_of(world), q, which == 0 ? carton->amplitudes : carton->rates);
    }
    return place;
}

size_t dn_world_state_size(const dn_world *world)
{
    return world ? sizeof(dn_state_header) + (bending_count(world) + world->state_count) * sizeof(double) : 0;
}

uint64_t dn_state_checksum(const char *bytes, size_t count)
{
    uint64_t sum = count, word = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&word, bytes + i * sizeof word, sizeof word);
        sum = ((sum << 29 | sum >> 35) ^ word) * 0x9e3779b97f4a7c15U;
    }
    return sum;
}

dn_status dn_world_save(const dn_world *world, void *buffer, size_t size, dn_error *error)
{
    if (!world || !buffer || size < dn_world_state_size(world))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the buffer has %zu bytes; give a world, and the %zu of dn_world_state_size",
                            buffer ? size : 0, dn_world_state_size(world));
    size_t used = dn_used_state_count(world), count = bending_count(world) + used;
    char *body = (char *)buffer + sizeof(dn_state_header), *place = body;
    for (int i = 0; i < world->solid_count; i++)
        if (world->objects[i].modes.count > 0)
            place = put_bending(world, &world->objects[i], place);
    memcpy(place, world->state, used * sizeof(double));
    memset(place + used * sizeof(double), 0, (world->state_count - used) * sizeof(double));
    memcpy(buffer,
           &(dn_state_header){MAGIC, STATE_VERSION, world->layout, count, dn_state_checksum(body, count)},
           sizeof(dn_state_header));
    return DN_OK;
}

static const char *fault_of(const dn_world *world, const char *buffer, size_t size, dn_state_header *head)
{
    if (size < sizeof *head || (memcpy(head, buffer, sizeof *head), head->magic != MAGIC))
        return "is not one that dn_world_save wrote on a machine of this byte order";
    if (head->version != STATE_VERSION)
        return "is from a later release; update Dunnage";
    if (head->layout != world->layout || head->count < bending_count(world) + world->fixed_state_count)
        return "is of a world with other objects, cups, modes or films; create one like it";
    if (head->count > (size - sizeof *head) / sizeof(double))
        return "is cut short; pass all of it";
    if (head->checksum != dn_state_checksum(buffer + sizeof *head, head->count))
        return "is damaged; restore an earlier one";
    size_t bending = bending_count(world);
    if (head->count > bending + world->state_count)
        return "has more contacts than this world has room for; raise max_contacts";
    return dn_state_is_possible(world, buffer + sizeof *head + bending * sizeof(double),
                                head->count - bending)
               ? NULL
               : "has a count or an index that no such world can hold; restore one that dn_world_save wrote";
}

dn_status dn_world_restore(dn_world *world, const void *buffer, size_t size, dn_error *error)
{
    if (!world || !buffer)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_world_restore needs a world and a buffer");
    dn_state_header head;
    const char *fault = fault_of(world, buffer, size, &head);
    if (fault)
        return dn_error_set(error, DN_INVALID_INPUT, "the saved state %s", fault);
    const char *place = (const char *)buffer + sizeof head;
    size_t bending = bending_count(world);
    memcpy(world->state, place + bending * sizeof(double), (head.count - bending) * sizeof(double));
    for (int i = 0; i < world->solid_count; i++)
        if (world->objects[i].modes.count > 0)
            place = take_bending(world, &world->objects[i], place);
    settle_in(world);
    return DN_OK;
}
