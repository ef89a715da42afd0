/* Prescribed motion: the pose of a kinematic object at each time. */
#ifndef DN_SIM_MODEL_DRIVE_H
#define DN_SIM_MODEL_DRIVE_H

#include "sim/model/spline.h"

typedef struct dn_waypoint {
    double time;
    dn_placement place;
    int axis;     /* the only angle that changes on the way here, or -1 */
    vec3 degrees; /* with one axis, a rotation may exceed half a turn */
} dn_waypoint;

typedef struct dn_playback {
    dn_spline path; /* has no knots if there is no trajectory */
    double start, speed;
    dn_placement origin; /* where the drive is at the start */
    bool is_relative;
} dn_playback;

typedef struct dn_drive {
    dn_waypoint *waypoints; /* the first is the start */
    int count;
    dn_chirp_def chirp; /* has no duration if there is no chirp; `mix` is always filled */
    dn_playback playback;
} dn_drive;

static inline dn_keyframe dn_keyframe_at(const double position[3], const double rotation[3])
{
    return (dn_keyframe){0, {position[0], position[1], position[2]}, {rotation[0], rotation[1], rotation[2]}};
}

/* `prefix` goes before a field's name in a failure's message. */
dn_drive dn_drive_build(dn_context *context, dn_pool *pool, const char *prefix, dn_keyframe start,
                        const dn_keyframe *keyframes, size_t count, const dn_chirp_def *chirp);

/* Makes the trajectory take over from the keyframes and the chirp. */
void dn_drive_follow(dn_context *context, dn_pool *pool, const char *prefix, dn_drive *drive,
                     const dn_trajectory_def *trajectory);

dn_placement dn_drive_at(const dn_drive *drive, double time);

/* Returns the time at which the motion ends, in s. */
double dn_drive_end(const dn_drive *drive);

#endif
