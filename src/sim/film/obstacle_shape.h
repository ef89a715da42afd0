/* The collision mesh that stands for an obstacle's shape. */
#ifndef DN_SIM_FILM_OBSTACLE_SHAPE_H
#define DN_SIM_FILM_OBSTACLE_SHAPE_H

#include "sim/film/obstacle.h"

/* Sets the points in its frame. A plane has two: one on it, and one along its normal. */
void dn_obstacle_build_points(dn_context *context, dn_pool *pool, dn_obstacle *obstacle);
void dn_obstacle_add_surfaces(dn_context *context, dn_surfaces *surfaces, const dn_obstacle *obstacle,
                              int index);

#endif
