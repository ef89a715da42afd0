/* One object of a world, and how it moves through a substep.
 *
 * Places are at whole substeps, and velocities are those of the substep before, as in leapfrog. The solver's
 * coordinates for an object are the velocity of its edges' frame at the centre of mass and its rate of turn,
 * both in its own axes, and then q' of each face in use. */
#ifndef DN_SIM_DYNAMICS_OBJECT_H
#define DN_SIM_DYNAMICS_OBJECT_H

#include <dunnage/world.h>

#include "core/base/assert.h"
#include "sim/model/drive.h"
#include "sim/suction/gripper.h"

/* s. A contact has a damper of this times its stiffness, so it takes up a blow without bouncing. */
#define DN_CONTACT_DAMPING_TIME 1e-3

/* Part of a saved state. A carton's amplitudes and their rates follow it. */
typedef struct dn_object_vars {
    dn_placement place; /* of the centre of mass, and of the axes in which bending carries no momentum */
    vec3 velocity;
    vec3 momentum;      /* angular; for what is driven, the rate of turn */
    vec3 force, torque; /* the caller's */
    dn_placement goal;  /* of dn_world_move */
    double is_moved;
    vec3 contact_force;
    double deflection;
} dn_object_vars;

typedef struct dn_object {
    const char *name;
    dn_object_kind kind;
    dn_motion motion; /* of its frame */
    double friction;
    double rubber_modulus; /* Pa; 0 if it has no cover */
    dn_body_shape shape;
    dn_mass mass; /* zero, with the centre at its origin, unless it is dynamic or a carton */
    mat3 inverse_inertia;
    dn_modes modes;
    double porosity;
    double *residual_flexibility; /* for each gripper, a compliance a face */
    dn_drive drive;
    dn_gripper *gripper;
    struct dn_meshed_carton *shell; /* of a carton that vbd steps */
    dn_object_vars *state;
    double *amplitudes, *rates;
    size_t state_count;           /* of the doubles from `memory` on that are its own */
    vec3 link_force, link_torque; /* of a link, during its step */

    /* Worked out anew in each substep. */
    dn_transform frame; /* of its shape */
    vec3 centre;        /* the point of that frame that is the centre of mass when it is not bent */
    vec3 velocity, angular_velocity; /* of the frame at that point, in the world's axes */
    mat3 inverse_bent_inertia;       /* of the inertia */
    dn_placement next;               /* where a driven object is after the substep */
    dn_box aabb;                     /* in the world, with room for the substep's motion */
    double margin;
    vec3 force, torque;  /* forces and torques that need no solving */
    double *loads;       /* the same on each mode, and then its change of rate if nothing else acts */
    double *q, *q_rates; /* of the faces in `known_q` and `known_rates` */
    double *scratch;     /* one a mode, in memory that all lanes reach */
    unsigned cached_q_faces, cached_rate_faces;
    unsigned active_faces; /* in use */
    bool is_coupled;       /* to a contact or a cup */
    bool is_held;
    int offset, size;  /* of its coordinates among the solver's */
    int parent;        /* the first object in the solver's order that it is coupled to */
    double *impedance; /* impulse per change of its coordinates, for `impedance_faces` */
    unsigned impedance_faces;
} dn_object;

/* Whether the solver moves it or bends it. */
static inline bool dn_object_responds(const dn_object *object)
{
    return (object->motion == DN_MOTION_DYNAMIC && !object->shell) || object->modes.count > 0;
}

/* The object must have a shape, as a body or a carton does. */
static inline bool dn_object_is_plane(const dn_object *object)
{
    return object->shape.pieces->kind == DN_CONVEX_PLANE;
}

/* The first coordinate of a face that is in use. */
static inline int dn_face_offset(const dn_object *object, int face)
{
    DN_ASSERT(face >= 0 && face < DN_FACES && (object->active_faces >> face & 1));
    return object->offset + DN_RIGID +
           __builtin_popcount(object->active_faces & ((1U << face) - 1)) * object->modes.each;
}

/* The frame of its shape, from its memory alone. */
dn_placement dn_object_placement(const dn_object *object, const dn_dense_kernels *dense);

/* Of the bent object, half a substep ago, about the axes of its memory. */
mat3 dn_object_inertia(const dn_object *object, const dn_dense_kernels *dense, double substep);

/* Sets the frame and the velocities, and clears the loads. A driven object's `next` is set before. */
void dn_object_begin(dn_object *object, const dn_dense_kernels *dense, double substep);

const double *dn_object_q(dn_object *object, const dn_dense_kernels *dense, int face);
const double *dn_object_q_rates(dn_object *object, const dn_dense_kernels *dense, int face);

/* A force at a point of the world, which bends the face unless that is -1. */
void dn_object_add_force(dn_object *object, const dn_dense_kernels *dense, vec3 force, vec3 point, int face);
void dn_object_add_torque(dn_object *object, const dn_dense_kernels *dense, vec3 torque);
void dn_object_add_pressure(dn_object *object, const dn_dense_kernels *dense, int face, double pressure);

/* Applies the loads and the springs. If it is coupled, fills how they change its coordinates. */
void dn_object_predict_velocity(dn_object *object, const dn_dense_kernels *dense, double substep,
                                double *delta_v);

/* Makes `impedance` that of the faces in use. `scratch` has room for a triangle of that size. */
void dn_object_update_impedance(dn_object *object, const dn_dense_kernels *dense, dn_skyline scratch);

void dn_object_apply_impulse(dn_object *object, const dn_dense_kernels *dense, const double *impulse);
void dn_object_integrate(dn_object *object, const dn_dense_kernels *dense, double substep);

#endif
