/* The cohesive law of one vertex's adhesive. Its force rises to a peak, and then falls in a straight line to
 * nothing. It depends on the length of the opening alone, so its work is the same at every angle of peel. */
#ifndef DN_SIM_FILM_COHESIVE_LAW_H
#define DN_SIM_FILM_COHESIVE_LAW_H

#include "core/math/wide.h"

typedef struct dn_cohesion {
    double work;   /* to break it, J */
    double reach;  /* the opening at which it breaks, m */
    double widest; /* opening so far, m; from there it unloads toward zero */
} dn_cohesion;

/* Of a vertex that is `slide` from its anchor. A move into the substrate is the skin's to resist. */
static inline vec3 dn_bond_opening(vec3 slide, vec3 normal)
{
    return v3_mul_add(slide, normal, -dn_min(v3_dot(slide, normal), 0));
}

static inline double dn_cohesion_peak(const dn_cohesion *cohesion)
{
    return 2 * cohesion->work / cohesion->reach;
}

/* The force on the vertex. The stiffness, which may be NULL, leaves out the softening. */
vec3 dn_cohesion_force(const dn_cohesion *cohesion, vec3 slide, vec3 normal, wide stiffness[3]);

#endif
