/* The blocks of Vertex Block Descent that are not single vertices. */
#ifndef DN_SIM_FILM_VBD_RIGID_BLOCKS_H
#define DN_SIM_FILM_VBD_RIGID_BLOCKS_H

#include "sim/film/vbd/vbd.h"

/* Solves for the degrees of freedom of all obstacles, as one block. */
void dn_vbd_move_obstacles(const dn_vbd *vbd);

/* Solves for each film's translation as a whole, which strains nothing. */
void dn_vbd_translate_films(const dn_vbd *vbd);

#endif
