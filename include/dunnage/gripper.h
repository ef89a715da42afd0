/* Suction cups on a driven tool. docs/methods.md has the model, and docs/scenes.md the defaults.
 *
 * The tool's origin is the centre of its unloaded lip plane, and its cups face -z. A vacuum is the pressure
 * below the atmosphere's, in Pa, and a flow is of free air, in m3/s. */
#ifndef DUNNAGE_GRIPPER_H
#define DUNNAGE_GRIPPER_H

#include <dunnage/body.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DN_SEAL_SECTORS 12

typedef enum dn_vacuum {
    DN_VACUUM_OFF = 0, /* the manifold is open to the air */
    DN_VACUUM_ON = 1,
    DN_VACUUM_BLOW_OFF = 2
} dn_vacuum;

typedef struct dn_vacuum_event {
    double time; /* s */
    dn_vacuum vacuum;
} dn_vacuum_event;

typedef struct dn_gripper_def {
    size_t size;
    const char *name;
    double position[3]; /* m */
    double rotation[3];
    int cups[2];                 /* along x and y */
    double pitch[2];             /* m */
    const double *cup_positions; /* x y z for each cup in the tool's frame, m; replaces the grid */
    size_t cup_position_count;
    double friction; /* the lips' Coulomb coefficient on any surface */
    const dn_keyframe *drive;
    size_t drive_count;
    const dn_chirp_def *chirp; /* may be NULL */
    const dn_vacuum_event *vacuum;
    size_t vacuum_count;

    double bellows_area;      /* m2 */
    double lip_area;          /* m2 */
    double volume;            /* of a cup at rest with its hose, m3 */
    double stroke;            /* how far the bellows can shorten, m */
    double extension;         /* how far it can lengthen, m */
    double tilt_limit;        /* degrees */
    double bellows_stiffness; /* N/m */
    double bellows_damping;   /* N s/m */
    double limit_stiffness;   /* past the stroke, the extension or the tilt limit, N/m */
    double lip_stiffness;     /* N/m */
    double lateral_stiffness; /* N/m */
    double lateral_damping;   /* N s/m */
    double conformity;        /* how far the lip follows a curved surface, m */

    double land;         /* the width of the band that seals, m */
    double roughness;    /* the gap under a closed seal, m */
    double opening_gap;  /* at which a sector is wholly open, m */
    double opening_time; /* s */
    double sealing_time; /* s */
    double slip_life;    /* the slip that wears 63% of a seal, m */
    double flex_life;    /* the bellows' travel that wears as much, m */
    double healing_time; /* s */

    double ejectors;          /* multiplies the pump curve's flow; DN_AUTO: 1 with a curve, or else 8 */
    const double *pump_curve; /* pairs of vacuum and flow, from 0 Pa to no flow; NULL for the default */
    size_t pump_point_count;
    double manifold_volume;     /* m3 */
    double restrictor_diameter; /* between the manifold and each cup, m */
    double vent_diameter;       /* m */
    double blow_off_pressure;   /* over the atmosphere's, Pa */

    const dn_trajectory_def *trajectory; /* may be NULL */
} dn_gripper_def;

typedef struct dn_gripper_state {
    size_t size;
    /* The cups' wrench on the tool, in its frame and about its origin, as the mean over the last step. */
    double force[3];  /* N */
    double torque[3]; /* N m */
    dn_vacuum vacuum;
    double manifold_vacuum; /* Pa */
    double slip;            /* the largest of any cup, m */
    size_t cup_count;
    size_t holding_cups;
} dn_gripper_state;

typedef struct dn_cup_state {
    size_t size;
    double position[3]; /* at rest, in the tool's frame, m */
    double extension;   /* m */
    double tilt[2];     /* the lip's extension per metre along the tool's x and y */
    double vacuum;      /* Pa */
    double seal;        /* the mean of `sectors` */
    /* Each runs from 0, open, to 1, sealed. Sector i is at 30 i degrees from the tool's x axis. */
    double sectors[DN_SEAL_SECTORS];
    double wear;        /* the mean over the sectors, 0 to 1 */
    double slip;        /* the path that the lip has slid under vacuum since it last touched down, m */
    double compression; /* between the lip and the surface, N */
    int object;         /* under the cup, or -1 */
    bool holding;       /* sealed on it, under vacuum */
} dn_cup_state;

DN_API void dn_gripper_def_init(dn_gripper_def *def, size_t size);

#ifdef __cplusplus
}
#endif

#endif
