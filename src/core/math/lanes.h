/* SIMD vectors of eight floats. A file compiled for AVX2 gets its instructions, any other plain loops.
 * Neither fuses a multiply with an add, so both give the same bits. */
#ifndef DN_CORE_MATH_LANES_H
#define DN_CORE_MATH_LANES_H

#include <math.h>
#include <stdbool.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum {
    DN_LANES = 8
};

typedef float lanes __attribute__((vector_size(32), aligned(32)));

static inline int dn_lane_groups(int count)
{
    return (count + DN_LANES - 1) / DN_LANES;
}

static inline bool dn_cpu_has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

/* These functions are always inlined, so how vectors are passed is of no concern. */
#pragma GCC diagnostic ignored "-Wpsabi"

static inline lanes lanes_all(float value)
{
    return (lanes){value, value, value, value, value, value, value, value};
}

#ifdef __AVX2__

static inline lanes lanes_min(lanes a, lanes b)
{
    return _mm256_min_ps(a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return _mm256_max_ps(a, b);
}

static inline lanes lanes_sqrt(lanes a)
{
    return _mm256_sqrt_ps(a);
}

/* Bit i is set where a[i] < b[i]. */
static inline unsigned lanes_less(lanes a, lanes b)
{
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

static inline lanes lanes_if_less(lanes a, lanes b, lanes then, lanes otherwise)
{
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

static inline float lanes_least(lanes a)
{
    a = _mm256_min_ps(a, _mm256_permute2f128_ps(a, a, 1));
    a = _mm256_min_ps(a, _mm256_permute_ps(a, 0x4e));
    return lanes_min(a, _mm256_permute_ps(a, 0xb1))[0];
}

#else

static inline lanes lanes_if_less(lanes a, lanes b, lanes then, lanes otherwise)
{
    for (int i = 0; i < DN_LANES; i++)
        otherwise[i] = a[i] < b[i] ? then[i] : otherwise[i];
    return otherwise;
}

static inline lanes lanes_min(lanes a, lanes b)
{
    return lanes_if_less(a, b, a, b);
}

static inline lanes lanes_max(lanes a, lanes b)
{
    return lanes_if_less(b, a, a, b);
}

static inline lanes lanes_sqrt(lanes a)
{
    for (int i = 0; i < DN_LANES; i++)
        a[i] = sqrtf(a[i]);
    return a;
}

static inline unsigned lanes_less(lanes a, lanes b)
{
    unsigned bits = 0;
    for (int i = 0; i < DN_LANES; i++)
        bits |= (unsigned)(a[i] < b[i]) << i;
    return bits;
}

static inline float lanes_least(lanes a)
{
    float least = a[0];
    for (int i = 1; i < DN_LANES; i++)
        least = a[i] < least ? a[i] : least;
    return least;
}

#endif

/* The first lane that holds `least`, the least value of `a`. */
static inline int lanes_find_least(lanes a, float least)
{
    return __builtin_ctz(~lanes_less(lanes_all(least), a));
}

#endif
