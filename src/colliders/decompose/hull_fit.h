/* Fits verified convex hulls with few vertices to a cell's patches. */
#ifndef DN_COLLIDERS_DECOMPOSE_HULL_FIT_H
#define DN_COLLIDERS_DECOMPOSE_HULL_FIT_H

#include "colliders/decompose/piece.h"
#include "colliders/decompose/problem.h"

typedef struct dn_hull_fit {
    dn_indices patches;
    dn_pieces pieces;            /* several if the vertex limit required it; none if the patches leak */
    dn_free_sphere_list spheres; /* found by verification, and missing from the problem */
} dn_hull_fit;

/* The patches' hull may leak into free space between the spheres. The fit then gets no pieces, unless
 * `force` has it split until no part leaks. */
void dn_hull_fit_build(dn_context *context, const dn_cover_problem *problem, dn_hull_fit *fit, bool force);

void dn_hull_fit_release(dn_context *context, dn_hull_fit *fit);

#endif
