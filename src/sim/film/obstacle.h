/* A rigid body or a modal carton, as the film solvers see it.
 *
 * The world first predicts its motion under the load that the films last put on it. The films' solve then
 * corrects that guess. Its degrees of freedom (DOFs) are a translation, a rotation in the world's axes, and
 * its modal amplitudes. */
#ifndef DN_SIM_FILM_OBSTACLE_H
#define DN_SIM_FILM_OBSTACLE_H

#include "core/math/quat.h"
#include "sim/carton/modal_basis.h"
#include "sim/film/surfaces.h"

typedef struct dn_obstacle_pose {
    dn_placement place; /* the centre of mass and the orientation */
    double *amplitudes;
} dn_obstacle_pose;

typedef struct dn_obstacle {
    /* The world sets these once, except for `start` and `guess`, which it sets for each step. */
    const dn_body_shape *shape;
    const dn_modes *modes;
    const dn_mass *mass;
    double friction, rubber_modulus;
    dn_motion motion;
    dn_obstacle_pose start, guess;

    int first_point, point_count;
    vec3 *locals;
    int *faces;        /* the face of each of a carton's points, or -1 on an edge; NULL for a body */
    int offset, count; /* its range of DOFs; empty if no force moves it */
    double *load;      /* saved: the films' generalized force on each DOF in the last step */

    dn_obstacle_pose pose;
    dn_transform start_frame, frame;
    double *q, *start_q;
    mat3 inertia;                       /* in the world's axes */
    bool is_involved;                   /* films load it, or an obstacle that it is in contact with */
    double *moves, *generalized_forces; /* for its frame, and then for its faces' coordinates */
} dn_obstacle;

/* The point of an obstacle at which a constraint acts, with its Jacobian. */
typedef struct dn_attachment {
    dn_obstacle *obstacle; /* NULL if there is none */
    vec3 lever;
    int face; /* the carton's face that it bends, or -1 */
    double *modal_jacobian;
} dn_attachment;

static inline bool dn_obstacle_is_plane(const dn_obstacle *obstacle)
{
    return obstacle->shape->pieces->kind == DN_CONVEX_PLANE;
}

static inline bool dn_obstacle_is_static(const dn_obstacle *obstacle)
{
    return obstacle->motion == DN_MOTION_STATIC && obstacle->modes->count == 0;
}

/* Sets its pose, frame and points to `from`, moved by the DOFs unless those are NULL. */
void dn_obstacle_place(dn_obstacle *obstacle, const dn_dense_kernels *dense, dn_obstacle_pose from,
                       const double *dofs, wide *points);

/* Returns the face of a carton that a point in its frame is over, or -1. */
int dn_obstacle_face_under(const dn_obstacle *obstacle, vec3 local);

/* Displaces a point in its frame by a face's deflection, unless the face is -1. */
vec3 dn_obstacle_bend(const dn_obstacle *obstacle, const double *q, int face, vec3 local);

/* `modal_jacobian` has room for a face's modes. */
dn_attachment dn_attachment_at(dn_obstacle *obstacle, vec3 point, int face, double *modal_jacobian);
/* Returns how far its face has deflected there since the start of the step. */
vec3 dn_attachment_deflection(const dn_attachment *attachment);
vec3 dn_attachment_move(const dn_attachment *attachment);
void dn_attachment_apply_force(const dn_attachment *attachment, vec3 force);

/* The first maps the DOFs of all obstacles to this one's `moves`, and clears its `generalized_forces`. The
 * second is the transpose: it adds those forces to the forces on its own DOFs. */
void dn_obstacle_spread(const dn_obstacle *obstacle, const dn_dense_kernels *dense, const double *dofs);
void dn_obstacle_gather(const dn_obstacle *obstacle, const dn_dense_kernels *dense, double *own);

/* Adds its inertia, modal damping and modal stiffness times the DOFs: the forces that it takes to depart so
 * far from the guess in a step. */
void dn_obstacle_add_hessian_product(const dn_obstacle *obstacle, double step, const double *dofs,
                                     double *forces);

#endif
