/* A checksum shows that a saved state is as it was written, not who wrote it. So each number that a step or
 * a query turns into an integer is checked too. Any other that is wild ends as a health flag. */
#include "sim/dynamics/saved_state.h"
#include "sim/carton/deflection.h"
#include "sim/dynamics/state.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"

#include <string.h>

enum {
    STATE_VERSION = 1
};

#define MAGIC 0x45544154534e5544U /* "DUNSTATE" where the low byte is first */

#define LARGEST_COUNT 9007199254740992.0 /* 2^53, to which adding one adds nothing */

typedef struct saved {
    const dn_world *world;
    const char *doubles;
} saved;

/* The saved number that would take the place of one of the world's own. */
static double value_for(saved state, const void *field)
{
    double value;
    memcpy(&value, state.doubles + ((const char *)field - (const char *)state.world->state), sizeof value);
    return value;
}

static bool is_whole(saved state, const void *field, double low, double high)
{
    double value = value_for(state, field);
    return value >= low && value <= high && value == (double)(int64_t)value;
}

static bool is_health_possible(saved state)
{
    const dn_world_state *memory = state.world->memory;
    return is_whole(state, &memory->steps, 0, LARGEST_COUNT) &&
           is_whole(state, &memory->first_bad_step, -1, LARGEST_COUNT) &&
           is_whole(state, &memory->flags, 0, INT32_MAX) &&
           is_whole(state, &memory->flags_seen, 0, INT32_MAX) &&
           is_whole(state, &memory->worst_flag, 0, INT32_MAX) &&
           is_whole(state, &memory->level, 0, DN_HEALTH_INVALID) &&
           is_whole(state, &memory->worst_level, 0, DN_HEALTH_INVALID) &&
           is_whole(state, &memory->worst_object, -1, state.world->object_count - 1);
}

static bool is_gripper_possible(saved state, const dn_gripper *gripper)
{
    for (int cup = 0; cup < gripper->cups.count; cup++)
        if (!is_whole(state, (const double *)&gripper->cups.memory[cup / DN_WIDE].surface_key + cup % DN_WIDE,
                      0, DN_KEYS_PER_OBJECT * state.world->solid_count))
            return false;
    return is_whole(state, &gripper->memory->mode, 0, DN_VACUUM_BLOW_OFF);
}

static bool is_bond_possible(saved state, const dn_films *films, int vertex)
{
    const dn_bond_memory *bond = &films->bonds->memories[vertex];
    if (!is_whole(state, &bond->holder, 0, dn_has_adhesive(films->bonds, vertex) ? films->obstacle_count : 0))
        return false;
    int holder = (int)value_for(state, &bond->holder);
    return holder == 0 || is_whole(state, &bond->face, -1,
                                   films->obstacles[holder - 1].modes->count > 0 ? DN_FACES - 1 : -1);
}

static bool are_films_possible(saved state, const dn_films *films)
{
    if (!is_whole(state, &films->memory->touch_count, 0, films->touches.capacity) ||
        !is_whole(state, &films->memory->iterations, 0, LARGEST_COUNT))
        return false;
    for (int i = 0, count = (int)value_for(state, &films->memory->touch_count); i < count; i++)
        if (!(fabs(value_for(state, &films->touch_memories[i].key)) < (double)INT64_MAX))
            return false;
    for (int i = 0; i < films->sheet.film_count; i++)
        if (!is_whole(state, &films->film_memories[i].touch_count, 0, LARGEST_COUNT))
            return false;
    for (int i = 0; films->bonds && i < films->sheet.vertex_count; i++)
        if (!is_bond_possible(state, films, i))
            return false;
    return true;
}

/* Whether each count and index among the `count` doubles of a state is one that this world could hold. They
 * need not be aligned, and must reach at least to the contacts. */
static bool is_state_valid(const dn_world *world, const char *doubles, size_t count)
{
    saved state = {world, doubles};
    size_t contacts = (count - world->fixed_state_count) / (sizeof(dn_contact_cache) / sizeof(double));
    if (!is_health_possible(state) ||
        !is_whole(state, &world->memory->contact_count, 0, dn_min((double)contacts, world->contact_capacity)))
        return false;
    for (int i = world->solid_count; i < world->rigid_count; i++)
        if (!is_gripper_possible(state, world->objects[i].gripper))
            return false;
    return !world->films || are_films_possible(state, world->films);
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
    return is_state_valid(world, buffer + sizeof *head + bending * sizeof(double), head->count - bending)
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
    dn_state_refresh_static(world);
    return DN_OK;
}
