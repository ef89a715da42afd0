/* Turns a cell's patches into verified hulls with few vertices. */
#ifndef DN_COLLIDERS_DECOMPOSE_HULL_FIT_H
#define DN_COLLIDERS_DECOMPOSE_HULL_FIT_H

#include "colliders/decompose/piece.h"
#include "colliders/decompose/problem.h"

typedef struct dn_shape {
    dn_indices patches;
    dn_pieces pieces;   /* more than one if the vertices would not do; none if the patches leak */
    dn_ball_list balls; /* that verification found, and the problem lacks */
} dn_shape;

/* The patches' hull may turn out to leak between the balls. Then the shape gets no pieces, unless
 * `insist` has it cut until the parts do not. */
void dn_shape_build(dn_context *context, const dn_problem *problem, dn_shape *shape, bool insist);

void dn_shape_release(dn_context *context, dn_shape *shape);

#endif
