/* A checksum shows that a saved state is as it was written, not who wrote it. So each number that a step or
 * a query turns into an integer is checked too. Any other that is wild ends as a health flag. */
#include "sim/dynamics/saved_state.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"

#include <string.h>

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

bool dn_state_is_possible(const dn_world *world, const char *doubles, size_t count)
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
