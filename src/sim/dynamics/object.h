/* One object of a world, and its time integration.
 *
 * The scheme is leapfrog: poses are at whole substeps, and velocities are those of the substep before. An
 * object's degrees of freedom (DOFs) in the solver are the linear and angular velocity of its edges' frame,
 * at the centre of mass and in its own axes, and then the modal velocities q' of each active face. */
#ifndef DN_SIM_DYNAMICS_OBJECT_H
#define DN_SIM_DYNAMICS_OBJECT_H

#include <dunnage/world.h>

#include "core/base/assert.h"
#include "sim/model/drive.h"
#include "sim/suction/gripper.h"

/* A contact's damping is its stiffness times this time, in s, so that it absorbs an impact without
 * bouncing. */
#define DN_CONTACT_DAMPING_TIME 1e-3

/* An object's part of the saved state. A carton's modal amplitudes and their rates follow it. */
typedef struct dn_object_vars {
    dn_placement place; /* the centre of mass and the mean axes */
    vec3 velocity;
    vec3 momentum;      /* angular momentum, or a kinematic object's angular velocity */
    vec3 force, torque; /* from dn_world_set_wrench */
    dn_placement goal;  /* from dn_world_move */
    double is_moved;
    vec3 contact_force;
    double deflection;
} dn_object_vars;

typedef struct dn_object {
    const char *name;
    dn_object_kind kind;
    dn_motion motion; /* how its frame moves */
    double friction;
    double rubber_modulus; /* Pa; 0 if it has no cover */
    dn_body_shape shape;
    dn_mass mass; /* zero, with the centre at its origin, unless it is dynamic or a carton */
    mat3 inverse_inertia;
    dn_modes modes;
    double porosity;
    double *residual_flexibility; /* m/N, for each gripper and face */
    dn_drive drive;
    dn_gripper *gripper;
    struct dn_meshed_carton *meshed; /* NULL unless it is a meshed carton */
    dn_object_vars *state;
    double *amplitudes, *rates;
    size_t state_count;           /* how many doubles it owns, from `state` on */
    vec3 link_force, link_torque; /* a link's wrench, during a linked step */

    /* The rest is recomputed in each substep. */
    dn_transform frame;              /* the pose of its shape */
    vec3 centre;                     /* where the centre of mass would be without bending */
    vec3 velocity, angular_velocity; /* the frame's twist at that point, in the world's axes */
    mat3 inverse_bent_inertia;       /* in its own axes */
    dn_placement next;               /* a kinematic object's pose after the substep */
    dn_aabb aabb;                    /* in the world, grown by `margin` for the substep's motion */
    double margin;
    vec3 force, torque;  /* the explicit wrench, which needs no solve */
    double *loads;       /* the explicit modal forces, and then the modal velocity changes that they cause */
    double *q, *q_rates; /* face coordinates, valid for the faces in the two masks below */
    double *scratch;     /* one a mode, in memory that all lanes reach */
    unsigned cached_q_faces, cached_rate_faces;
    unsigned active_faces; /* a bit for each face that has DOFs in the solver */
    bool is_coupled;       /* whether a contact or a cup brings it into the solve */
    bool is_held;
    int offset, size;  /* the range of its DOFs in the solver */
    int parent;        /* the first object in the solver's order that it is coupled to */
    double *impedance; /* the effective mass matrix over its DOFs, for `impedance_faces` */
    unsigned impedance_faces;
} dn_object;

/* Returns whether the solver moves it or bends it. */
static inline bool dn_object_responds(const dn_object *object)
{
    return (object->motion == DN_MOTION_DYNAMIC && !object->meshed) || object->modes.count > 0;
}

/* The object must have a shape, as a body or a carton does. */
static inline bool dn_object_is_plane(const dn_object *object)
{
    return object->shape.pieces->kind == DN_CONVEX_PLANE;
}

/* Returns the index of an active face's first DOF in the solver. */
static inline int dn_face_offset(const dn_object *object, int face)
{
    DN_ASSERT(face >= 0 && face < DN_FACES && (object->active_faces >> face & 1));
    return object->offset + DN_RIGID_DOFS +
           __builtin_popcount(object->active_faces & ((1U << face) - 1)) * object->modes.per_face;
}

/* Returns the pose of its shape, from its saved state alone. */
dn_placement dn_object_placement(const dn_object *object, const dn_dense_kernels *dense);

/* Returns the inertia of the bent object half a substep ago, in its mean axes. */
mat3 dn_object_inertia(const dn_object *object, const dn_dense_kernels *dense, double substep);

/* Sets the frame and the velocities, and clears the loads. A kinematic object's `next` must be set first. */
void dn_object_begin(dn_object *object, const dn_dense_kernels *dense, double substep);

const double *dn_object_q(dn_object *object, const dn_dense_kernels *dense, int face);
const double *dn_object_q_rates(dn_object *object, const dn_dense_kernels *dense, int face);

/* Adds a force at a point of the world. It also bends `face`, unless that is -1. */
void dn_object_add_force(dn_object *object, const dn_dense_kernels *dense, vec3 force, vec3 point, int face);
void dn_object_add_torque(dn_object *object, const dn_dense_kernels *dense, vec3 torque);
void dn_object_add_pressure(dn_object *object, const dn_dense_kernels *dense, int face, double pressure);

/* Applies the explicit loads and the modal springs. For a coupled object, fills the change of its
 * velocities. */
void dn_object_predict_velocity(dn_object *object, const dn_dense_kernels *dense, double substep,
                                double *delta_v);

/* Brings `impedance` up to date with the active faces. `scratch` has room for a triangle of that size. */
void dn_object_update_impedance(dn_object *object, const dn_dense_kernels *dense, dn_skyline scratch);

void dn_object_apply_impulse(dn_object *object, const dn_dense_kernels *dense, const double *impulse);
void dn_object_integrate(dn_object *object, const dn_dense_kernels *dense, double substep);

#endif
