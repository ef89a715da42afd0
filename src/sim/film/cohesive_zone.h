/* The cohesive law of one vertex's adhesive. Its force rises to a peak, and then falls in a straight line to
 * nothing. It depends on the length of the opening alone, so its work is the same at every angle of peel. */
#ifndef DN_SIM_FILM_COHESIVE_ZONE_H
#define DN_SIM_FILM_COHESIVE_ZONE_H

#include "core/math/wide.h"

typedef struct dn_cohesive_zone {
    double fracture_energy; /* to break it, J */
    double failure_opening; /* the opening at which it breaks, m */
    double max_opening;     /* opening so far, m; from there it unloads toward zero */
} dn_cohesive_zone;

/* Of a vertex that is `slip` from its anchor. A move into the substrate is the skin's to resist. */
static inline vec3 dn_bond_opening(vec3 slip, vec3 normal)
{
    return v3_mul_add(slip, normal, -dn_min(v3_dot(slip, normal), 0));
}

static inline double dn_cohesive_peak_force(const dn_cohesive_zone *cohesion)
{
    return 2 * cohesion->fracture_energy / cohesion->failure_opening;
}

/* The force on the vertex. The stiffness, which may be NULL, leaves out the softening. */
vec3 dn_cohesive_force(const dn_cohesive_zone *cohesion, vec3 slip, vec3 normal, wide stiffness[3]);

#endif
