/* A body or a carton, as films see it.
 *
 * The world first steps it under the load that the films last put on it. The films' solve then finds how far
 * it departs from that guess. Its unknowns are a shift, a turn in the world's axes, and its modes. */
#ifndef DN_SIM_FILM_OBSTACLE_H
#define DN_SIM_FILM_OBSTACLE_H

#include "core/math/quat.h"
#include "sim/carton/modal_basis.h"
#include "sim/film/surfaces.h"

typedef struct dn_obstacle_pose {
    dn_placement place; /* of the centre of mass */
    double *amplitudes;
} dn_obstacle_pose;

typedef struct dn_obstacle {
    /* Set by the world: these once, and the next two for each step. */
    const dn_body_shape *shape;
    const dn_modes *modes;
    const dn_mass *mass;
    double friction, rubber_modulus;
    dn_motion motion;
    dn_obstacle_pose start, guess;

    int first_point, point_count;
    vec3 *locals;
    int *faces;        /* of a carton's points, or -1 on its edges; NULL for a body */
    int offset, count; /* of its unknowns; none if no force moves it */
    double *load;      /* in the state: the films' force on each of those in the last step */

    dn_obstacle_pose pose;
    dn_transform start_frame, frame;
    double *q, *start_q;
    mat3 inertia;                       /* in the world's axes */
    bool is_involved;                   /* films load it, or something that it touches */
    double *moves, *generalized_forces; /* of its frame, and then of its faces' coordinates */
} dn_obstacle;

/* Where a force acts on an obstacle. */
typedef struct dn_attachment {
    dn_obstacle *obstacle; /* NULL if there is none */
    vec3 lever;
    int face; /* -1 unless it bends one */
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

/* Sets its pose, frame and points to `from`, moved by the unknowns unless those are NULL. */
void dn_obstacle_place(dn_obstacle *obstacle, const dn_dense_kernels *dense, dn_obstacle_pose from,
                       const double *unknowns, wide *points);

/* The face of a carton that a point in its frame is over. -1 if there is none. */
int dn_obstacle_face_under(const dn_obstacle *obstacle, vec3 local);

/* Moves a point in its frame out with a face, unless that is -1. */
vec3 dn_obstacle_bend(const dn_obstacle *obstacle, const double *q, int face, vec3 local);

/* `modal_jacobian` has room for a face's modes. */
dn_attachment dn_attachment_at(dn_obstacle *obstacle, vec3 point, int face, double *modal_jacobian);
vec3 dn_attachment_deflection(
    const dn_attachment *attachment); /* how its face has moved there since the start */
vec3 dn_attachment_move(const dn_attachment *attachment);
void dn_attachment_apply_force(const dn_attachment *attachment, vec3 force);

/* Sets `moves` from all obstacles' unknowns, and clears `generalized_forces`. Then adds those to the forces
 * on its own.
 */
void dn_obstacle_spread(const dn_obstacle *obstacle, const dn_dense_kernels *dense, const double *unknowns);
void dn_obstacle_gather(const dn_obstacle *obstacle, const dn_dense_kernels *dense, double *own);

/* Adds the forces that its mass and its modes need, to depart from the guess by so much in a step. */
void dn_obstacle_add_hessian_product(const dn_obstacle *obstacle, double step, const double *unknowns,
                                     double *forces);

#endif
