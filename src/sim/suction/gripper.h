/* A gripper's cups, with the manifold and the pump that they share. */
#ifndef DN_SIM_SUCTION_GRIPPER_H
#define DN_SIM_SUCTION_GRIPPER_H

#include "sim/model/shape.h"
#include "sim/suction/cups.h"

#define DN_HOLDING_VACUUM 500.0 /* Pa */

/* A gripper's part of the saved state. */
typedef struct dn_gripper_vars {
    double manifold_vacuum;
    double mode; /* a dn_vacuum */
    vec3 force, torque;
} dn_gripper_vars;

typedef struct dn_gripper {
    dn_cups cups;
    const dn_cup_kernels *kernels;
    dn_gripper_vars *state;
    const dn_vacuum_event *events;
    int event_count;
    const double (*pump)[2];
    int pump_points;
    double extent, depth; /* the lips' reach from the tool's origin, and along its z, m */
} dn_gripper;

/* A GPU has only one set of kernels, and calls it directly. */
static inline const dn_cup_kernels *dn_kernels_of(const dn_gripper *gripper)
{
    return DN_WARP > 1 ? dn_cup_kernels_plain() : gripper->kernels;
}

/* `def` must be valid. The caller points the gripper's and the cups' `state` into the state vector. */
dn_gripper dn_gripper_build(dn_context *context, dn_pool *pool, const dn_gripper_def *def, const char *prefix,
                            int max_face_modes, double substep);

/* Returns how many vacuum events there are up to that time. */
int dn_gripper_events_until(const dn_gripper *gripper, double time);

/* Applies the events after `from` and up to `to`. */
void dn_gripper_apply_events(const dn_gripper *gripper, double from, double to);

/* Starts a substep with nothing under any cup. */
void dn_gripper_clear(const dn_gripper *gripper);

/* Ends a substep: accepts the cups' last forces, and solves for the manifold's vacuum. */
void dn_gripper_commit(const dn_gripper *gripper);

/* Returns how far the surface under any cup is pressed past where the cup is flat, in m. */
double dn_gripper_crush(const dn_gripper *gripper);

#endif
