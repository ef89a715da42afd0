/* The graph colouring and the adjacency lists of Vertex Block Descent. */
#ifndef DN_SIM_FILM_VBD_PLAN_H
#define DN_SIM_FILM_VBD_PLAN_H

#include "sim/film/vbd/vbd.h"

/* Builds what depends on the mesh alone. */
void dn_vbd_plan(dn_context *context, dn_pool *pool, dn_vbd *vbd);

/* Lists the constraints of each vertex, and those that move an obstacle. */
void dn_vbd_list_constraints(dn_vbd *vbd);

/* Sets the hinges' rows and the vertices' Hessian blocks, from the hinges' last gradients. */
void dn_vbd_find_bending(const dn_vbd *vbd);

#endif
