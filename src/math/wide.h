/* Four doubles at once. A file compiled for AVX2 gets its instructions, any other what the compiler finds.
 * Neither fuses a multiply with an add, so both give the same bits. */
#ifndef DN_MATH_WIDE_H
#define DN_MATH_WIDE_H

#include "math/lanes.h"

#include <stdint.h>

enum {
    DN_WIDE = 4
};

typedef double wide __attribute__((vector_size(32), aligned(32), may_alias));
typedef double wide_unaligned __attribute__((vector_size(32), aligned(8), may_alias));
typedef int64_t wide_mask __attribute__((vector_size(32), aligned(32)));

static inline int dn_wide_groups(int count)
{
    return (count + DN_WIDE - 1) / DN_WIDE;
}

static inline wide wide_all(double value)
{
    return (wide){value, value, value, value};
}

static inline wide wide_load(const double *values)
{
    return *(const wide_unaligned *)values;
}

static inline void wide_store(double *values, wide a)
{
    *(wide_unaligned *)values = a;
}

/* `then` where a < b, and zero elsewhere. */
static inline wide wide_where_less(wide a, wide b, wide then)
{
    return (wide)((wide_mask)(a < b) & (wide_mask)then);
}

static inline wide wide_if_less(wide a, wide b, wide then, wide otherwise)
{
    wide_mask less = (wide_mask)(a < b);
    return (wide)((less & (wide_mask)then) | (~less & (wide_mask)otherwise));
}

static inline wide wide_abs(wide a)
{
    return (wide)((wide_mask)a & INT64_MAX);
}

static inline double wide_sum(wide a)
{
    return (a[0] + a[1]) + (a[2] + a[3]);
}

#ifdef __AVX2__

static inline wide wide_min(wide a, wide b)
{
    return _mm256_min_pd(a, b);
}

static inline wide wide_max(wide a, wide b)
{
    return _mm256_max_pd(a, b);
}

static inline wide wide_sqrt(wide a)
{
    return _mm256_sqrt_pd(a);
}

static inline bool wide_any_less(wide a, wide b)
{
    return _mm256_movemask_pd((wide)(a < b)) != 0;
}

/* The four sums, as wide_sum gives them. */
static inline wide wide_sums(wide a, wide b, wide c, wide d)
{
    wide ab = _mm256_hadd_pd(a, b), cd = _mm256_hadd_pd(c, d);
    return (wide)_mm256_permute2f128_pd(ab, cd, 0x20) + (wide)_mm256_permute2f128_pd(ab, cd, 0x31);
}

#else

static inline wide wide_min(wide a, wide b)
{
    return wide_if_less(a, b, a, b);
}

static inline wide wide_max(wide a, wide b)
{
    return wide_if_less(b, a, a, b);
}

static inline wide wide_sqrt(wide a)
{
    return (wide){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
}

static inline bool wide_any_less(wide a, wide b)
{
    return a[0] < b[0] || a[1] < b[1] || a[2] < b[2] || a[3] < b[3];
}

static inline wide wide_sums(wide a, wide b, wide c, wide d)
{
    return (wide){wide_sum(a), wide_sum(b), wide_sum(c), wide_sum(d)};
}

#endif

static inline wide wide_clamp(wide a, double low, double high)
{
    return wide_min(wide_max(a, wide_all(low)), wide_all(high));
}

typedef struct wide3 {
    wide x, y, z;
} wide3;

static inline wide wide3_dot(wide3 a, wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wide3 wide3_cross(wide3 a, wide3 b)
{
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline wide3 wide3_step(wide3 a, wide3 b, wide s)
{
    return (wide3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

#endif
