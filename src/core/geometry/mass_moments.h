/* The zeroth, first and second moments of volume, from which mass properties follow. */
#ifndef DN_CORE_GEOMETRY_MASS_MOMENTS_H
#define DN_CORE_GEOMETRY_MASS_MOMENTS_H

#include "core/math/vec3.h"

/* The integrals of 1, p and p p' over a region. */
typedef struct dn_moments {
    double volume;
    vec3 first;
    vec3 second[3];
} dn_moments;

/* Adds weight a a' to the second moments. */
static inline void dn_moments_add_square(dn_moments *moments, vec3 a, double weight)
{
    for (int row = 0; row < 3; row++)
        moments->second[row] = v3_mul_add(moments->second[row], a, weight * a.at[row]);
}

/* Spreads `volume` evenly over a segment, a triangle or a tetrahedron. */
static inline void dn_moments_add_simplex(dn_moments *moments, const vec3 *corners, int count, double volume)
{
    double weight = volume / (count * (count + 1));
    vec3 sum = v3(0, 0, 0);
    for (int i = 0; i < count; i++) {
        sum = v3_add(sum, corners[i]);
        dn_moments_add_square(moments, corners[i], weight);
    }
    dn_moments_add_square(moments, sum, weight);
    moments->first = v3_mul_add(moments->first, sum, volume / count);
    moments->volume += volume;
}

static inline void dn_moments_add(dn_moments *moments, const dn_moments *other, double weight)
{
    moments->volume += weight * other->volume;
    moments->first = v3_mul_add(moments->first, other->first, weight);
    for (int row = 0; row < 3; row++)
        moments->second[row] = v3_mul_add(moments->second[row], other->second[row], weight);
}

#endif
