/* Contacts between suction cups and surfaces, and the terms that they add to the solver. */
#ifndef DN_SIM_DYNAMICS_CUP_CONTACTS_H
#define DN_SIM_DYNAMICS_CUP_CONTACTS_H

#include "sim/dynamics/object.h"

/* All the cups of one gripper that are on one face or body. */
typedef struct dn_cup_contact {
    dn_object *tool, *object;
    int face; /* -1 unless it bends */
    double key;
    double forces[DN_RIGID_DOFS];
} dn_cup_contact;

void dn_find_cup_contacts(dn_world *world);
void dn_cup_contacts_add_gradient(dn_world *world);
void dn_cup_contacts_add_hessian(const dn_world *world);
/* Accumulates the wrench on each tool, and advances its seals and its air. */
void dn_cup_contacts_commit(dn_world *world);

#endif
