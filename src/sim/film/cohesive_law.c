#include "sim/film/cohesive_law.h"

#define ELASTIC_SHARE 0.1 /* of the reach: the opening at the peak */

vec3 dn_cohesion_force(const dn_cohesion *cohesion, vec3 slide, vec3 normal, wide stiffness[3])
{
    vec3 opening = dn_bond_opening(slide, normal);
    double size = v3_length(opening), elastic = ELASTIC_SHARE * cohesion->reach,
           before = dn_max(cohesion->widest, elastic), widest = dn_max(before, size),
           secant = dn_cohesion_peak(cohesion) * dn_max(cohesion->reach - widest, 0) /
                    ((cohesion->reach - elastic) * widest);
    for (int k = 0; stiffness && k < 3; k++) {
        stiffness[k] = wide_all(0);
        stiffness[k][k] = secant;
        if (v3_dot(slide, normal) < 0)
            stiffness[k] -= wide_of(normal) * (secant * normal.at[k]);
        if (size > before)
            stiffness[k] -= wide_of(opening) * (secant * opening.at[k] / (size * size));
    }
    return v3_scale(opening, -secant);
}
