/* Rigid bodies, and the motions that bodies and grippers are driven along. docs/scenes.md lists the defaults.
 *
 * A def's `rotation` is roll, pitch and yaw about the fixed axes, in degrees, as in a scene file. */
#ifndef DUNNAGE_BODY_H
#define DUNNAGE_BODY_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_pose {
    double position[3];    /* m */
    double orientation[4]; /* w x y z */
} dn_pose;

/* A drive makes minimum-jerk moves between its keyframes, from rest to rest. It starts from the object's own
 * pose at time 0. */
typedef struct dn_keyframe {
    double time; /* s */
    double position[3];
    double rotation[3];
} dn_keyframe;

typedef enum dn_axis {
    DN_AXIS_X = 0,
    DN_AXIS_Y = 1,
    DN_AXIS_Z = 2,
    DN_AXIS_ROLL = 3, /* about x, through the object's origin */
    DN_AXIS_PITCH = 4,
    DN_AXIS_YAW = 5
} dn_axis;

typedef enum dn_sweep_kind {
    DN_SWEEP_LINEAR = 0,
    DN_SWEEP_LOGARITHMIC = 1 /* the same time for each octave */
} dn_sweep_kind;

/* A sine sweep that is added to a drive. It leaves rest within its first cycle, and returns within its last.
 */
typedef struct dn_chirp_def {
    size_t size;
    double start;           /* s */
    double duration;        /* s */
    int axis;               /* a dn_axis, of the world */
    double frequency[2];    /* Hz, at the start and the end */
    double acceleration[2]; /* its peak, m/s2 or rad/s2 */
    int sweep;              /* a dn_sweep_kind */
    double mix[6];          /* the acceleration's factor on each dn_axis; replaces `axis` unless all are 0 */
} dn_chirp_def;

typedef struct dn_pose_sample {
    double time; /* s */
    dn_pose pose;
} dn_pose_sample;

/* A recorded motion, which takes over from the drive. It goes smoothly through its samples, and stays at the
 * last. */
typedef struct dn_trajectory_def {
    size_t size;
    const dn_pose_sample *samples; /* in rising time, evenly spaced or not */
    size_t sample_count;
    double start; /* when it is at the first sample, s, or DN_AUTO: at the end of the drive */
    double speed; /* 2 plays it twice as fast */
    /* Only the changes since the first sample count, in the world's axes, from where the drive is then. */
    bool relative;
} dn_trajectory_def;

typedef enum dn_motion {
    DN_MOTION_STATIC = 0,
    DN_MOTION_KINEMATIC = 1,
    DN_MOTION_DYNAMIC = 2
} dn_motion;

/* Each is centred on the body's position, with its axis along z. A plane faces z. */
typedef enum dn_shape_kind {
    DN_SHAPE_PLANE = 0,
    DN_SHAPE_BOX = 1,
    DN_SHAPE_SPHERE = 2,
    DN_SHAPE_CAPSULE = 3,
    DN_SHAPE_CYLINDER = 4,
    DN_SHAPE_HULLS = 5 /* in their own coordinates */
} dn_shape_kind;

typedef struct dn_body_def {
    size_t size;
    const char *name; /* UTF-8; may be NULL */
    int motion;       /* a dn_motion */
    int shape;        /* a dn_shape_kind */
    double sides[3];  /* box, m */
    double diameter;  /* sphere, capsule and cylinder, m */
    double length;    /* capsule, ends included, and cylinder, m */
    const dn_collider *hulls;
    /* NULL takes the centre of mass and the inertia from the shape. Hulls overlap and overstate the volume,
     * so give the properties of their mesh. */
    const dn_mass_properties *mass_properties;
    double position[3]; /* m */
    double rotation[3];
    double velocity[3];         /* dynamic, of the centre of mass, m/s */
    double angular_velocity[3]; /* dynamic, in the world's axes, rad/s */
    double mass;                /* kg, or DN_AUTO: from the density */
    double density;             /* kg/m3 */
    double friction;            /* two objects have the geometric mean of theirs */
    const dn_keyframe *drive;   /* kinematic */
    size_t drive_count;
    const dn_chirp_def *chirp; /* kinematic; may be NULL */
    /* The Young's modulus of a cylinder's or a capsule's rubber cover, in Pa, or DN_AUTO for none. It sets
     * the pressure on adhesive. */
    double rubber_modulus;
} dn_body_def;

DN_API void dn_chirp_def_init(dn_chirp_def *def, size_t size);
DN_API void dn_trajectory_def_init(dn_trajectory_def *def, size_t size);
DN_API void dn_body_def_init(dn_body_def *def, size_t size);

#ifdef __cplusplus
}
#endif

#endif
