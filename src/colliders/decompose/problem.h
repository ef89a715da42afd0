/* The covering problem: patches that must be in a hull, and balls that must not. */
#ifndef DN_COLLIDERS_DECOMPOSE_PROBLEM_H
#define DN_COLLIDERS_DECOMPOSE_PROBLEM_H

#include "colliders/decompose/free_spheres.h"

typedef struct dn_problem {
    const dn_decomposition_input *job;
    dn_patches patches;
    dn_quads bounds; /* of the patches */
    dn_balls balls;
} dn_problem;

void dn_problem_build(dn_context *context, dn_problem *problem, const dn_decomposition_input *job);
void dn_problem_release(dn_context *context, dn_problem *problem);

/* One half takes the patch's index and the other is appended. False if it is too small to divide. */
bool dn_problem_divide(dn_context *context, dn_problem *problem, int patch, bool by_facing);

#endif
