/* SplitMix64 (Steele, Lea and Flood 2014). Any state is a good seed. */
#ifndef DN_CORE_MATH_RANDOM_H
#define DN_CORE_MATH_RANDOM_H

#include "core/math/vec3.h"

#include <stdint.h>

static inline uint64_t dn_hash(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline uint64_t dn_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15U;
    return dn_hash(*state);
}

static inline int dn_random_below(uint64_t *state, int limit)
{
    return (int)(((dn_random(state) >> 32) * (uint64_t)limit) >> 32);
}

/* It is uniform in [0, 1). */
static inline double dn_random_uniform(uint64_t *state)
{
    return (double)(int64_t)(dn_random(state) >> 11) * 0x1p-53;
}

/* It is uniform in the cube from -1 to 1. */
static inline vec3 dn_random_vector(uint64_t *state)
{
    vec3 vector;
    for (int axis = 0; axis < 3; axis++)
        vector.at[axis] = 2 * dn_random_uniform(state) - 1;
    return vector;
}

#endif
