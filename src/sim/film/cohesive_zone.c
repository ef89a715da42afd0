/* The traction-separation law of the cohesive zone. */
#include "sim/film/cohesive_zone.h"

#define ELASTIC_FRACTION 0.1 /* the opening at the peak, over the failure opening */

vec3 dn_cohesive_force(const dn_cohesive_zone *cohesion, vec3 slip, vec3 normal, wide stiffness[3])
{
    vec3 opening = dn_bond_opening(slip, normal);
    double size = v3_length(opening), elastic = ELASTIC_FRACTION * cohesion->failure_opening,
           before = dn_max(cohesion->max_opening, elastic), max_opening = dn_max(before, size),
           secant = dn_cohesive_peak_force(cohesion) * dn_max(cohesion->failure_opening - max_opening, 0) /
                    ((cohesion->failure_opening - elastic) * max_opening);
    for (int k = 0; stiffness && k < 3; k++) {
        stiffness[k] = wide_all(0);
        stiffness[k][k] = secant;
        if (v3_dot(slip, normal) < 0)
            stiffness[k] -= wide_of(normal) * (secant * normal.at[k]);
        if (size > before)
            stiffness[k] -= wide_of(opening) * (secant * opening.at[k] / (size * size));
    }
    return v3_scale(opening, -secant);
}
