/* The suction cup model of one gripper, in SIMD groups of four cups.
 *
 * A lip is a ring. A height on it, along the cup's axis from its unloaded plane, has three Fourier terms: h0
 * + h1 cos(angle) + h2 sin(angle). So do the bellows' extension and the surface under the lip. The lip's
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

/* A cup that is past its stroke by this much, in m, and was not on a surface, has come from the side. */
#define DN_SIDE_ENTRY 0.005

/* When the lip is farther from the surface than this, in m, the space under it is no part of the chamber. */
#define DN_OPEN_LIFT 5e-4

/* The largest number of DOFs that move the surface under a cup, rounded up to whole SIMD groups. */
enum {
    DN_MAX_CUP_DOFS = (DN_RIGID_DOFS + DN_MAX_FACE_MODES + DN_WIDE - 1) / DN_WIDE * DN_WIDE
};

static const double dn_sector_cosines[DN_SEAL_SECTORS + 9] = {
    1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
    -1, -0.8660254037844386, -0.5, 0, 0.5,  0.8660254037844386,
    1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
    -1, -0.8660254037844386, -0.5};
#define DN_SECTOR_COSINE(sector) dn_sector_cosines[sector]
#define DN_SECTOR_SINE(sector) dn_sector_cosines[(sector) + 9]

/* A group's part of the saved state. All zero is at rest, in the open air. */
typedef struct dn_cup_vars {
    wide_slot bellows[3];
    wide_slot vacuum;
    wide_slot seals[DN_SEAL_SECTORS], wear[DN_SEAL_SECTORS];
    wide_slot surface_key;               /* 1 + 8 object + face; 0 for none */
    wide3_slot anchor, anchor_direction; /* the friction anchor, in that object's frame */
    wide_slot shears[3];
    wide_slot slip, compression;
    wide_slot lift;       /* the lip's gap less DN_OPEN_LIFT; never positive */
    wide_slot air_spring; /* the vacuum gained in a substep for each m3 that the chamber grows */
} dn_cup_vars;

/* A group's scratch values, which are recomputed in each substep. */
typedef struct dn_cup_work {
    wide3_slot place;  /* at rest, in the tool's frame */
    wide_slot is_real; /* 0 in the spare lanes of the last group */
    wide_slot key, nearest;
    wide_slot heights[3],
        offsets[DN_SEAL_SECTORS]; /* the surface's plane, and each sector's offset from it */
    wide_slot covered;            /* the fraction of the sectors that have a surface */
    wide_slot lip_stiffness;      /* of a sector */
    wide_slot porosity;
    wide_slot shears[3];
    wide3_slot axis, across[2], hit; /* the tool's axes and the axis's hit point, in the object's frame */
    wide_slot shear_jacobian[3][DN_RIGID_DOFS];

    /* These are at the solver's current iterate. Forces act on the object. */
    wide_slot trial_heights[3], trial_shears[3], bellows[3];
    wide_slot height_forces[3], shear_forces[3], compression;
    wide_slot height_stiffness[6], shear_stiffness; /* the lower triangle: 00 10 11 20 21 22 */
    wide_slot vacuum_gain, vacuum_offset;           /* next vacuum = offset + gain x the manifold's */
} dn_cup_work;

typedef struct dn_cups {
    dn_gripper_def def; /* without its pointers */
    int count, groups;
    double radius, substep;
    double tilt_limit;                /* as a height on the ring */
    double opening, sealing, healing; /* the fractions by which a seal relaxes in one substep */
    dn_cup_vars *state;
    dn_cup_work *work;
    int max_dofs;        /* of any surface */
    wide_slot *jacobian; /* d(three heights) / d(DOF), for each group and DOF */
} dn_cups;

/* The tool's pose in an object's axes, with the origin at that object's centre of mass. */
typedef struct dn_tool_view {
    vec3 origin;
    mat3 axes;
    vec3 middle; /* the origin of the object's shape */
} dn_tool_view;

typedef struct dn_face_view {
    const dn_modes *modes;
    int face;
    const double *q;
    double deflection; /* about the carton's largest, m */
    double compliance, porosity;
} dn_face_view;

/* The manifold's vacuum v obeys conductance v = inflow, in Pa m3/s. */
typedef struct dn_air_balance {
    double conductance, inflow;
} dn_air_balance;

typedef struct dn_cup_kernels {
    /* Gives the key to the cups for which this face is the nearest surface so far. */
    void (*raycast_face)(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face, double key);
    /* Fills the heights, the shears and their Jacobians for the cups that have this key. */
    void (*linearize_face)(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face,
                           double key);
    /* Works as linearize_face, for one group whose `heights`, `offsets` and `hit` are already set. */
    void (*linearize_solid)(const dn_cups *cups, const dn_tool_view *tool, int group, wide3 normals,
                            double key);
    /* Moves the surface of that key by `scale` times a change of its DOFs. */
    void (*displace)(const dn_cups *cups, double key, const double *change, int count, double scale);
    /* Solves each bellows against its surface, and sets the forces and the tangent stiffnesses. */
    void (*update_forces)(const dn_cups *cups);
    /* Fills the generalised forces. `forces` is in the world's memory, with room for DN_MAX_CUP_DOFS. */
    void (*gather_forces)(const dn_cups *cups, double key, int count, double *forces);
    /* Adds `scale` times J' K J to the lower triangle. `dofs` has each DOF's row. */
    void (*add_hessian)(const dn_cups *cups, double key, int count, const int *dofs, double scale,
                        double **rows);
    /* Accepts the last forces, advances the leak model, and adds the cups to the manifold's flow balance. */
    void (*commit)(const dn_cups *cups, double manifold_vacuum, dn_air_balance *balance);
} dn_cup_kernels;

const dn_cup_kernels *dn_cup_kernels_plain(void);
const dn_cup_kernels *dn_cup_kernels_avx2(void); /* NULL in a build for another processor */
const dn_cup_kernels *dn_cup_kernels_best(void);

/* These three give a GPU lane its part of a group, within DN_EACH_ROW over the groups. */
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

/* Returns an orifice's flow per unit area and per pascal across it, in Pa m3/s. It chokes at 0.528 of the
 * upstream pressure (ISO 6358's ellipse), has a discharge coefficient of 0.8, and is linear below 20 Pa. */
static inline wide dn_orifice_conductance(wide vacuum_a, wide vacuum_b)
{
    wide upstream = DN_ATMOSPHERE - wide_min(vacuum_a, vacuum_b),
         drop = wide_max(wide_abs(vacuum_a - vacuum_b), wide_all(20));
    wide choke = 0.472 * upstream, used = wide_min(drop, choke);
    return (0.8 * 198.6 / 0.472) * wide_sqrt(used * (2 * choke - used)) / drop;
}

#endif
