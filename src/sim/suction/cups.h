/* The cups of one gripper, four to a group.
 *
 * A lip is a ring. Heights on it, along the cup's axis from its unloaded plane, are given by three numbers:
 * h0 + h1 cos(angle) + h2 sin(angle). So are the bellows' extension and the surface under it. The lip's
 * three shears are along the tool's x and y, and round the ring. All are in metres. */
#ifndef DN_SIM_SUCTION_CUPS_H
#define DN_SIM_SUCTION_CUPS_H

#include <dunnage/gripper.h>

#include "core/math/wide.h"
#include "sim/carton/modal_basis.h"
#include "sim/collision/convex.h"

#define DN_ATMOSPHERE 101325.0 /* Pa */

/* The height of a sector that has no surface under it. */
#define DN_NO_SURFACE 1.0

/* A cup more than 70 degrees from a surface's normal does not meet it. */
#define DN_MIN_FACING 0.35

/* m. Past its stroke by this, a cup that was not on a surface is beside it. */
#define DN_SIDE_ENTRY 0.005

/* m. Farther from the surface than this, the space under a lip is no part of its chamber. */
#define DN_OPEN_LIFT 5e-4

/* The most that move the surface under a cup, rounded up to whole wides. */
enum {
    DN_MAX_CUP_DOFS = (DN_RIGID + DN_MAX_FACE_MODES + DN_WIDE - 1) / DN_WIDE * DN_WIDE
};

static const double dn_sector_cosines[DN_SEAL_SECTORS + 9] = {
    1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
    -1, -0.8660254037844386, -0.5, 0, 0.5,  0.8660254037844386,
    1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
    -1, -0.8660254037844386, -0.5};
#define DN_SECTOR_COSINE(sector) dn_sector_cosines[sector]
#define DN_SECTOR_SINE(sector) dn_sector_cosines[(sector) + 9]

/* Part of a saved state. Zero is at rest, in the open air. */
typedef struct dn_cup_vars {
    wide_slot bellows[3];
    wide_slot vacuum;
    wide_slot seals[DN_SEAL_SECTORS], wear[DN_SEAL_SECTORS];
    wide_slot surface_key; /* 1 + 8 object + face; 0 for none */
    wide3_slot anchor,
        anchor_direction; /* where the lip sticks, and which way it points, in that object's frame */
    wide_slot shears[3];
    wide_slot slip, compression;
    wide_slot lift;       /* of the lip from the surface, less DN_OPEN_LIFT; never positive */
    wide_slot air_spring; /* the vacuum gained in a substep for each m3 that the chamber grows */
} dn_cup_vars;

/* Worked out anew in each substep. */
typedef struct dn_cup_work {
    wide3_slot place;  /* at rest, in the tool's frame */
    wide_slot is_real; /* 0 in the spare lanes of the last group */
    wide_slot key, nearest;
    wide_slot heights[3], offsets[DN_SEAL_SECTORS]; /* the surface, and each sector's departure from that */
    wide_slot covered;                              /* the share of the sectors that have one */
    wide_slot lip_stiffness;                        /* of a sector */
    wide_slot porosity;
    wide_slot shears[3];
    wide3_slot axis, across[2],
        hit; /* the tool's, and where the axis meets the surface, in the object's frame */
    wide_slot shear_jacobian[3][DN_RIGID];

    /* At the solver's present guess. Forces are on the object. */
    wide_slot trial_heights[3], trial_shears[3], bellows[3];
    wide_slot height_forces[3], shear_forces[3], compression;
    wide_slot height_stiffness[6], shear_stiffness; /* 00 10 11 20 21 22 */
    wide_slot vacuum_gain, vacuum_offset; /* a cup's next vacuum is fed + feed times the manifold's */
} dn_cup_work;

typedef struct dn_cups {
    dn_gripper_def def; /* without its pointers */
    int count, groups;
    double radius, substep;
    double tilt_limit;                /* as a height on the ring */
    double opening, sealing, healing; /* the shares of the way that a seal goes in one substep */
    dn_cup_vars *state;
    dn_cup_work *work;
    int max_dofs;        /* the most coordinates that a surface has */
    wide_slot *jacobian; /* for each group and coordinate, how the three heights follow it */
} dn_cups;

/* The tool as an object sees it, with the origin at its centre of mass. */
typedef struct dn_tool_view {
    vec3 origin;
    mat3 axes;
    vec3 middle; /* the origin of the object's shape */
} dn_tool_view;

typedef struct dn_face_view {
    const dn_modes *modes;
    int face;
    const double *q;
    double deflection; /* about the most that the carton has */
    double compliance, porosity;
} dn_face_view;

/* The manifold's vacuum v obeys conductance v = inflow, in Pa m3/s. */
typedef struct dn_air_balance {
    double conductance, inflow;
} dn_air_balance;

typedef struct dn_cup_kernels {
    /* Gives the key to the cups for which this face is the nearest surface so far. */
    void (*raycast_face)(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face, double key);
    void (*linearize_face)(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face,
                           double key);
    /* As meet_face, where `heights`, `offsets` and `hit` are set and `normals` has a surface normal a group.
     */
    void (*linearize_solid)(const dn_cups *cups, const dn_tool_view *tool, int group, wide3 normals,
                            double key);
    /* Moves the surface of that key by `scale` times a change of its coordinates. */
    void (*displace)(const dn_cups *cups, double key, const double *change, int count, double scale);
    /* Settles each bellows against its surface, and sets the forces and the stiffnesses. */
    void (*update_forces)(const dn_cups *cups);
    /* `forces` is in the world's memory, with room for DN_SEAT_COORDINATES. */
    void (*gather_forces)(const dn_cups *cups, double key, int count, double *forces);
    /* Adds `scale` times the stiffness to the lower triangle. `places` has each coordinate's row. */
    void (*add_hessian)(const dn_cups *cups, double key, int count, const int *dofs, double scale,
                        double **rows);
    /* Accepts the last response, moves the seals on, and adds the cups to the manifold's balance. */
    void (*commit)(const dn_cups *cups, double manifold_vacuum, dn_air_balance *balance);
} dn_cup_kernels;

const dn_cup_kernels *dn_cup_kernels_plain(void);
const dn_cup_kernels *dn_cup_kernels_avx2(void); /* NULL in a build for another processor */
const dn_cup_kernels *dn_cup_kernels_best(void);

/* These three give a lane its share of a group, within DN_EACH_ROW over the groups. */
static inline dn_cup_work *dn_cup_work_of(const dn_cups *cups, int group)
{
    return dn_own_slots(&cups->work[group]);
}

static inline dn_cup_vars *dn_cup_vars_of(const dn_cups *cups, int group)
{
    return dn_own_slots(&cups->state[group]);
}

static inline wide_slot *dn_cup_jacobian(const dn_cups *cups, int group)
{
    return dn_own_slots(cups->jacobian + 3 * group * cups->max_dofs);
}

/* The flow of air through a unit of area, per pascal across it, in Pa m3/s. It chokes at 0.528 of the
 * upstream pressure (ISO 6358's ellipse), with a discharge coefficient of 0.8, and is linear below 20 Pa. */
static inline wide dn_orifice_conductance(wide vacuum_a, wide vacuum_b)
{
    wide upstream = DN_ATMOSPHERE - wide_min(vacuum_a, vacuum_b),
         drop = wide_max(wide_abs(vacuum_a - vacuum_b), wide_all(20));
    wide choke = 0.472 * upstream, used = wide_min(drop, choke);
    return (0.8 * 198.6 / 0.472) * wide_sqrt(used * (2 * choke - used)) / drop;
}

#endif
