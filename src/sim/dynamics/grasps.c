/* Detects grasps, losses and releases from the cups' vacuum and compression. */
#include "sim/dynamics/grasps.h"

#include "sim/dynamics/world.h"

/* A grasp that is regained within this time, in s, does not count as lost. */
#define REGRASP_TIME 0.05

int dn_object_under_cup(const dn_gripper *gripper, int cup, bool *is_held)
{
    const dn_cup_vars *state = &gripper->cups.state[cup / DN_WIDE];
    int key = (int)state->surface_key.at[cup % DN_WIDE];
    *is_held = key > 0 && state->vacuum.at[cup % DN_WIDE] > DN_HOLDING_VACUUM &&
               state->compression.at[cup % DN_WIDE] > 0;
    return key > 0 ? (key - 1) / DN_KEYS_PER_OBJECT : -1;
}

static void update_grasp(dn_grasp_record *grasp, bool is_held, bool is_on, double time)
{
    /* A bellows that is stretched makes its own vacuum for a moment. That starts no grasp. */
    is_held &= is_on || grasp->held;
    if (is_held) {
        grasp->held_at = grasp->held_at < 0 ? time : grasp->held_at;
        if (grasp->slipped_at >= 0 && grasp->lost_at == grasp->slipped_at &&
            time - grasp->slipped_at <= REGRASP_TIME)
            grasp->lost_at = -1;
        grasp->slipped_at = -1;
    } else if (grasp->held && is_on) {
        grasp->slipped_at = time;
        grasp->lost_at = grasp->lost_at < 0 ? time : grasp->lost_at;
    } else if (grasp->held) {
        grasp->released_at = time;
    }
    grasp->held = is_held;
}

void dn_update_grasps(dn_world *world, double time)
{
    for (int index = world->solid_count; index < world->rigid_count; index++) {
        const dn_gripper *gripper = world->objects[index].gripper;
        for (int i = 0; i < world->solid_count; i++)
            world->objects[i].is_held = false;
        DN_EACH (cup, gripper->cups.count) {
            bool is_held = false;
            int object = dn_object_under_cup(gripper, cup, &is_held);
            if (is_held)
                world->objects[object].is_held = true;
        }
        for (int i = 0; i < world->solid_count; i++)
            update_grasp(dn_grasp_of(world, index, i), world->objects[i].is_held,
                         gripper->state->mode == DN_VACUUM_ON && gripper->cups.def.ejectors > 0, time);
    }
}
