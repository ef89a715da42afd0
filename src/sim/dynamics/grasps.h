/* Tracks when each gripper takes hold of an object, loses it and releases it. */
#ifndef DN_SIM_DYNAMICS_GRASPS_H
#define DN_SIM_DYNAMICS_GRASPS_H

#include "sim/dynamics/object.h"

/* Part of the saved state, so it holds doubles only. */
typedef struct dn_grasp_record {
    double held, held_at, lost_at, released_at; /* a time is negative until it happens */
    double slipped_at; /* when the last cup let go, while a regrasp may still follow */
} dn_grasp_record;

/* Updates the record of each gripper and solid after a step that ends at `time`. */
void dn_update_grasps(dn_world *world, double time);
/* Returns the index of the object under the cup, or -1. */
int dn_object_under_cup(const dn_gripper *gripper, int cup, bool *is_held);

#endif
