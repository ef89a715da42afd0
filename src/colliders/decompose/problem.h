/* The set cover problem: patches that must be in a hull, and free spheres that no hull may intersect. */
#ifndef DN_COLLIDERS_DECOMPOSE_PROBLEM_H
#define DN_COLLIDERS_DECOMPOSE_PROBLEM_H

#include "colliders/decompose/free_spheres.h"

typedef struct dn_cover_problem {
    const dn_decomposition_input *input;
    dn_patches patches;
    dn_quads bounds; /* the patches' bounding spheres */
    dn_free_spheres spheres;
} dn_cover_problem;

void dn_cover_problem_build(dn_context *context, dn_cover_problem *problem,
                            const dn_decomposition_input *input);
void dn_cover_problem_release(dn_context *context, dn_cover_problem *problem);

/* Splits a patch. One half takes its index and the other is appended. Returns false if it is too small. */
bool dn_cover_problem_split(dn_context *context, dn_cover_problem *problem, int patch, bool by_normal);

#endif
