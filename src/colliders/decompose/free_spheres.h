/* The free space that no hull may enter, as a union of spheres.
 *
 * An empty sphere that touches the mesh, shrunk by the tolerance, is forbidden as a whole. The maximal
 * ones are centred on the medial axis, and a few of them fill most of that space. */
#ifndef DN_COLLIDERS_DECOMPOSE_FREE_SPHERES_H
#define DN_COLLIDERS_DECOMPOSE_FREE_SPHERES_H

#include "colliders/decompose/patch.h"

typedef struct dn_free_sphere {
    vec3 centre;
    double clearance; /* distance from the centre to the mesh */
    double tolerance;
} dn_free_sphere;

typedef DN_LIST(dn_free_sphere) dn_free_sphere_list;

typedef struct dn_free_spheres {
    dn_free_sphere_list all;
    dn_quads packed;  /* the same for the kernels, shrunk by DN_BUDGET_SPHERES */
    double tightness; /* scales the error budget; under 1 for hulls tighter than required */
    dn_quads outer;   /* planes round the whole mesh, past which no hull needs to go */
} dn_free_spheres;

static inline double dn_free_sphere_radius(const dn_free_sphere *sphere, double fraction)
{
    return sphere->clearance - fraction * sphere->tolerance;
}

void dn_free_spheres_init(dn_context *context, dn_free_spheres *spheres, const dn_decomposition_input *input);
void dn_free_spheres_add(dn_context *context, dn_free_spheres *spheres, dn_free_sphere sphere);
void dn_free_spheres_set_tightness(dn_free_spheres *spheres, double tightness);
void dn_free_spheres_release(dn_context *context, dn_free_spheres *spheres);

/* Adds spheres for the forbidden space next to the patches that no sphere covers yet. */
void dn_free_spheres_sample(dn_context *context, dn_free_spheres *spheres,
                            const dn_decomposition_input *input, const dn_patch *patches, int count);

/* Appends the spheres that cover a free point, and the tip of the crease that it may be in. */
void dn_free_spheres_around(dn_context *context, const dn_decomposition_input *input, vec3 point,
                            dn_free_sphere_list *found);

/* Returns whether the patch clears every sphere shrunk by `fraction`, which is under DN_BUDGET_SPHERES. */
bool dn_free_spheres_admit(const dn_free_spheres *spheres, const dn_decomposition_input *input,
                           const dn_patch *patch, double fraction);

#endif
