/* Saves and restores a world's state.
 *
 * A checksum detects damage, but not a forged state. So every number that a step or a query turns into an
 * integer is validated too. Any other wild value ends as a health flag. */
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

#define MAX_COUNT 9007199254740992.0 /* 2^53, to which adding one adds nothing */

typedef struct saved_doubles {
    const dn_world *world;
    const char *doubles;
} saved_doubles;

/* Returns the saved number that would replace a field of the world's own state. */
static double value_for(saved_doubles given, const void *field)
{
    double value;
    memcpy(&value, given.doubles + ((const char *)field - (const char *)given.world->state_vector),
           sizeof value);
    return value;
}

static bool is_integer_in(saved_doubles given, const void *field, double low, double high)
{
    double value = value_for(given, field);
    return value >= low && value <= high && value == (double)(int64_t)value;
}

static bool is_health_valid(saved_doubles given)
{
    const dn_world_state *state = given.world->state;
    return is_integer_in(given, &state->steps, 0, MAX_COUNT) &&
           is_integer_in(given, &state->first_bad_step, -1, MAX_COUNT) &&
           is_integer_in(given, &state->flags, 0, INT32_MAX) &&
           is_integer_in(given, &state->flags_seen, 0, INT32_MAX) &&
           is_integer_in(given, &state->worst_flag, 0, INT32_MAX) &&
           is_integer_in(given, &state->level, 0, DN_HEALTH_INVALID) &&
           is_integer_in(given, &state->worst_level, 0, DN_HEALTH_INVALID) &&
           is_integer_in(given, &state->worst_object, -1, given.world->object_count - 1);
}

static bool is_gripper_valid(saved_doubles given, const dn_gripper *gripper)
{
    for (int cup = 0; cup < gripper->cups.count; cup++)
        if (!is_integer_in(given,
                           (const double *)&gripper->cups.state[cup / DN_WIDE].surface_key + cup % DN_WIDE, 0,
                           DN_KEYS_PER_OBJECT * given.world->solid_count))
            return false;
    return is_integer_in(given, &gripper->state->mode, 0, DN_VACUUM_BLOW_OFF);
}

static bool is_bond_valid(saved_doubles given, const dn_films *films, int vertex)
{
    const dn_bond_state *bond = &films->bonds->states[vertex];
    if (!is_integer_in(given, &bond->bonded_to, 0,
                       dn_has_adhesive(films->bonds, vertex) ? films->obstacle_count : 0))
        return false;
    int holder = (int)value_for(given, &bond->bonded_to);
    return holder == 0 || is_integer_in(given, &bond->face, -1,
                                        films->obstacles[holder - 1].modes->count > 0 ? DN_FACES - 1 : -1);
}

static bool are_films_valid(saved_doubles given, const dn_films *films)
{
    if (!is_integer_in(given, &films->stats->contact_count, 0, films->constraints.capacity) ||
        !is_integer_in(given, &films->stats->iterations, 0, MAX_COUNT))
        return false;
    for (int i = 0, count = (int)value_for(given, &films->stats->contact_count); i < count; i++)
        if (!(fabs(value_for(given, &films->contact_forces[i].key)) < (double)INT64_MAX))
            return false;
    for (int i = 0; i < films->sheet.film_count; i++)
        if (!is_integer_in(given, &films->film_stats[i].contact_count, 0, MAX_COUNT))
            return false;
    for (int i = 0; films->bonds && i < films->sheet.vertex_count; i++)
        if (!is_bond_valid(given, films, i))
            return false;
    return true;
}

/* Returns whether each count and index among the `count` doubles of a saved state is valid for this world.
 * The doubles need not be aligned, and must reach at least to the contacts. */
static bool is_state_valid(const dn_world *world, const char *doubles, size_t count)
{
    saved_doubles given = {world, doubles};
    size_t contacts = (count - world->fixed_state_count) / (sizeof(dn_contact_cache) / sizeof(double));
    if (!is_health_valid(given) || !is_integer_in(given, &world->state->contact_count, 0,
                                                  dn_min((double)contacts, world->contact_capacity)))
        return false;
    for (int i = world->solid_count; i < world->rigid_count; i++)
        if (!is_gripper_valid(given, world->objects[i].gripper))
            return false;
    return !world->films || are_films_valid(given, world->films);
}

/* Modal amplitudes mean something only in their own basis. So each carton also saves a hash of the basis, and
 * the face coordinates q and q'. */
static size_t bending_count(const dn_world *world)
{
    size_t count = 0;
    for (int i = 0; i < world->solid_count; i++)
        count += world->objects[i].modes.count > 0 ? 1 + 2 * (size_t)world->objects[i].modes.count : 0;
    return count;
}

static char *write_bending(const dn_world *world, const dn_object *carton, char *cursor)
{
    const dn_modes *modes = &carton->modes;
    memcpy(cursor, &modes->hash, sizeof modes->hash);
    cursor += sizeof modes->hash;
    for (int which = 0; which < 2; which++, cursor += (size_t)modes->count * sizeof(double)) {
        double q[DN_MAX_MODES];
        dn_dense_of(world)->multiply(dn_face_shapes(modes, 0), modes->count, modes->count,
                                     which == 0 ? carton->amplitudes : carton->rates, q);
        memcpy(cursor, q, (size_t)modes->count * sizeof(double));
    }
    return cursor;
}

static const char *read_bending(const dn_world *world, const dn_object *carton, const char *cursor)
{
    const dn_modes *modes = &carton->modes;
    bool has_same_modes = memcmp(cursor, &modes->hash, sizeof modes->hash) == 0;
    cursor += sizeof modes->hash;
    for (int which = 0; which < 2; which++, cursor += (size_t)modes->count * sizeof(double)) {
        double q[DN_MAX_MODES];
        memcpy(q, cursor, (size_t)modes->count * sizeof(double));
        if (!has_same_modes)
            dn_modes_fit(modes, dn_dense_of(world), q, which == 0 ? carton->amplitudes : carton->rates);
    }
    return cursor;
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
    char *body = (char *)buffer + sizeof(dn_state_header), *cursor = body;
    for (int i = 0; i < world->solid_count; i++)
        if (world->objects[i].modes.count > 0)
            cursor = write_bending(world, &world->objects[i], cursor);
    memcpy(cursor, world->state_vector, used * sizeof(double));
    memset(cursor + used * sizeof(double), 0, (world->state_count - used) * sizeof(double));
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
    const char *cursor = (const char *)buffer + sizeof head;
    size_t bending = bending_count(world);
    memcpy(world->state_vector, cursor + bending * sizeof(double), (head.count - bending) * sizeof(double));
    for (int i = 0; i < world->solid_count; i++)
        if (world->objects[i].modes.count > 0)
            cursor = read_bending(world, &world->objects[i], cursor);
    dn_state_refresh_static(world);
    return DN_OK;
}
