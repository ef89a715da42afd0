/* The size limits of a whole world. They are checked before any object is built, because building may take
 * long. */
#include "sim/dynamics/size.h"

#include "core/base/heap.h"
#include "core/base/sized.h"
#include "sim/dynamics/world.h"
#include "sim/suction/parameters.h"

enum {
    MAX_LOADS = 100000,
    MAX_CUPS = 100000,
    MAX_MODES = 120000 /* DN_MAX_OBJECTS cartons with the default of 54 */
};

/* In these two functions an invalid def counts as 0. It is refused when its object is built. */
double dn_gripper_def_cup_count(const dn_gripper_def *given)
{
    dn_gripper_def def;
    dn_gripper_def_init(&def, sizeof def);
    dn_sized_copy(&def, given);
    double cups = def.cup_positions ? (double)def.cup_position_count : (double)def.cups[0] * def.cups[1];
    return cups > 0 && cups <= DN_MAX_CUPS ? cups : 0;
}

static double modes_of(const dn_carton_def *given)
{
    dn_carton_def def;
    dn_carton_def_init(&def, sizeof def);
    dn_sized_copy(&def, given);
    bool has_modes = def.solver == DN_CARTON_MODAL && def.modes > 0 && def.modes <= DN_MAX_WAVES;
    return has_modes ? DN_FACES * def.modes * def.modes : 0;
}

void dn_world_check_size(dn_context *context, const dn_world_def *def)
{
    double objects = (double)def->body_count + (double)def->carton_count + (double)def->gripper_count +
                     (double)def->film_count;
    if (objects > DN_MAX_OBJECTS || def->load_count > MAX_LOADS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the world has %g objects and %zu loads; the limits are %d and %d, so split it into several",
                objects, def->load_count, DN_MAX_OBJECTS, MAX_LOADS);
    double cups = 0, modes = 0;
    for (size_t i = 0; i < def->gripper_count; i++)
        cups += dn_gripper_def_cup_count(def->grippers[i]);
    for (size_t i = 0; i < def->carton_count; i++)
        modes += modes_of(def->cartons[i]);
    if (cups > MAX_CUPS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the grippers have %.0f cups in all; the limit is %d, so split the world into several", cups,
                MAX_CUPS);
    if (modes > MAX_MODES)
        dn_fail(
            context, DN_LIMIT_EXCEEDED,
            "the cartons have %.0f modes in all; the limit is %d, so lower their modes, or make some rigid",
            modes, MAX_MODES);
}

size_t dn_world_memory_size(const dn_world *world)
{
    size_t bytes = 0;
    for (int i = 0; world && i < world->pool.count; i++)
        bytes += world->pool.items[i] ? dn_heap_block_size(world->pool.items[i]) : 0;
    return bytes;
}
