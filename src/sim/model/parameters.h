/* The parameter tables of dn_body_def and of drives. A row's name is its key in a scene file. */
#ifndef DN_SIM_MODEL_PARAMETERS_H
#define DN_SIM_MODEL_PARAMETERS_H

#include <dunnage/body.h>

#include "core/base/context.h"
#include "core/base/parameter.h"

#define DN_MIN_PLAYBACK_SPEED 1e-3
#define DN_MAX_PLAYBACK_SPEED 1e3
#define DN_MAX_POSITION 1e4 /* m */

#define DN_POSE_ROWS(def, what)                                                                              \
    {DN_FIELD(def, position, LENGTH), .components = 3,         .unit = "m",                                  \
     .low = -DN_MAX_POSITION,         .high = DN_MAX_POSITION, .meaning = what},                             \
    {                                                                                                        \
        DN_FIELD(def, rotation, NUMBER), .components = 3, .unit = "degrees", .low = -1e6, .high = 1e6,       \
                                         .meaning = "Roll, pitch and yaw about the fixed axes"               \
    }

#define DN_VELOCITY_ROWS(def)                                                                                \
    {DN_FIELD(def, velocity, NUMBER),                                                                        \
     .components = 3,                                                                                        \
     .unit = "m/s",                                                                                          \
     .low = -100,                                                                                            \
     .high = 100,                                                                                            \
     .meaning = "Of the centre of mass, at the start"},                                                      \
    {                                                                                                        \
        DN_FIELD(def, angular_velocity, NUMBER), .components = 3, .unit = "rad/s", .low = -1000,             \
                                                 .high = 1000,                                               \
                                                 .meaning = "About the world's axes, at the start"           \
    }

dn_table dn_body_table(void);
dn_table dn_body_shape_table(dn_shape_kind kind); /* of dn_body_def too */
dn_table dn_keyframe_table(void);
dn_table dn_chirp_table(void);
dn_table dn_chirp_mix_table(void); /* under "axis" */
dn_table dn_trajectory_table(void);

/* Returns "plane", "box" and so on, or NULL past the last kind. */
const char *dn_body_shape_name(int kind);

#endif
