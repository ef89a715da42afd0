/* The bilinear cohesive zone model of one vertex's adhesive. The traction rises to a peak, and then softens
 * linearly to zero. It depends on the length of the opening alone, so the fracture energy is the same at
 * every peel angle. */
#ifndef DN_SIM_FILM_COHESIVE_ZONE_H
#define DN_SIM_FILM_COHESIVE_ZONE_H

#include "core/math/wide.h"

typedef struct dn_cohesive_zone {
    double fracture_energy; /* J */
    double failure_opening; /* m */
    double max_opening;     /* so far, m; from there it unloads along the secant */
} dn_cohesive_zone;

/* Returns the opening of a vertex that is `slip` from its anchor. The contact barrier, and not the bond,
 * resists penetration. */
static inline vec3 dn_bond_opening(vec3 slip, vec3 normal)
{
    return v3_mul_add(slip, normal, -dn_min(v3_dot(slip, normal), 0));
}

static inline double dn_cohesive_peak_force(const dn_cohesive_zone *cohesion)
{
    return 2 * cohesion->fracture_energy / cohesion->failure_opening;
}

/* Returns the force on the vertex. The stiffness, which may be NULL, leaves out the softening, so it is never
 * negative. */
vec3 dn_cohesive_force(const dn_cohesive_zone *cohesion, vec3 slip, vec3 normal, wide stiffness[3]);

#endif
