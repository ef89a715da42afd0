/* Contacts between bodies and cartons: the contact Jacobian, and the terms that they add to the solver. */
#ifndef DN_SIM_DYNAMICS_CONTACTS_H
#define DN_SIM_DYNAMICS_CONTACTS_H

#include "sim/dynamics/object.h"

enum {
    DN_MAX_SLIDERS = 4 /* sliding contacts in the Woodbury correction */
};

/* Warm starts the friction of the next substep. It is part of the saved state, so it holds doubles only. */
typedef struct dn_contact_cache {
    double key; /* names the pair of pieces */
    vec3 point; /* in the second object's frame */
    vec3 shear; /* the tangential spring's displacement, in the world's axes, m */
} dn_contact_cache;

/* One object's block of the contact Jacobian. The three rows give the normal and the two tangential
 * velocities of the second object relative to the first. */
typedef struct dn_contact_side {
    dn_object *object; /* NULL if it does not respond */
    int face;          /* -1 unless the contact bends one */
    double jacobian[3][DN_RIGID_DOFS];
    double *modal_jacobian; /* the normal row, over the face's modes */
    double speed;           /* the face's part of the normal velocity before the substep, m/s */
    double damping;         /* on that part, N s/m */
    double damping_force;   /* at the current iterate, N */
} dn_contact_side;

typedef struct dn_contact {
    dn_object *objects[2];
    dn_contact_side sides[2];
    mat3 axes; /* the normal, and two tangents */
    double gap, friction;
    double stiffness, shear_stiffness;
    vec3 initial_velocity, shear; /* along the axes, before the substep */
    dn_contact_cache cache;
    vec3 velocity, force;
    double friction_bound,
        friction_scale; /* the Coulomb bound, and the fraction of the sticking force that it allows */
} dn_contact;

void dn_contacts_add_gradient(dn_world *world, double relaxation);
void dn_contacts_add_hessian(const dn_world *world);
void dn_contacts_correct_direction(const dn_world *world);
/* Accumulates the contact forces, and caches the tangential springs for the next substep. */
void dn_contacts_commit(dn_world *world);

#endif
