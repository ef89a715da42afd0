/* Co-simulation: stepping a world together with another engine, which owns the robot. docs/methods.md has the
 * method.
 *
 * A link ties one object to a frame of that engine. The frame's pose and twist go in, and the mean wrench of
 * the same step comes out, for that engine to apply while it takes that step. Vectors are in the world's
 * axes. */
#ifndef DUNNAGE_LINK_H
#define DUNNAGE_LINK_H

#include <dunnage/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* When the other engine's pose and twist hold. */
typedef enum dn_link_timing {
    DN_LINK_STAGGERED = 0,   /* the pose now, and the twist of the step just ended: semi-implicit Euler */
    DN_LINK_SYNCHRONOUS = 1, /* both now: Runge-Kutta */
    DN_LINK_GOAL = 2         /* the pose at the end of the step; the twist is not used */
} dn_link_timing;

/* A gripper is put at the pose, and moves on with the twist. A dynamic body of mass m is pulled along by a
 * damped spring of m / step^2, so it meets even a film implicitly. Its own weight and inertia are not passed
 * on. All zero but `size`, `object` and the pose is a frame at rest that no force moves. */
typedef struct dn_link {
    size_t size;
    int object;                 /* a gripper or a dynamic body */
    int timing;                 /* a dn_link_timing */
    dn_pose pose;               /* of the frame */
    double velocity[3];         /* of its origin, m/s */
    double angular_velocity[3]; /* rad/s */
    double centre[3];           /* the point that `torque` is to be about, m */
    double mobility[36];        /* J M^-1 J' at the origin, by rows, with translation before rotation */

    /* The step fills the rest. */
    double force[3];  /* on the frame, N */
    double torque[3]; /* N m */
    double give;      /* how far a body ends from where the frame was heading, m */
    /* The link's stiffness, as a fraction of the largest that is surely stable with that mobility and
     * step. */
    double stiffness_ratio;
} dn_link;

/* Works as dn_world_step. No object may be in two links. A refused link changes nothing. If the world is or
 * becomes INVALID, the links' results are zero. */
DN_API dn_status dn_world_step_linked(dn_world *world, dn_link *const *links, size_t count, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
