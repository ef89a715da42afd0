/* Four doubles at once. A file compiled for AVX2 gets its instructions, any other what the compiler finds.
 * Neither fuses a multiply with an add, so both give the same bits. */
#ifndef DN_MATH_WIDE_H
#define DN_MATH_WIDE_H

#include "math/lanes.h"
#include "math/vec3.h"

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

static inline void wide_transpose(wide rows[DN_WIDE])
{
    wide a = _mm256_unpacklo_pd(rows[0], rows[1]), b = _mm256_unpackhi_pd(rows[0], rows[1]),
         c = _mm256_unpacklo_pd(rows[2], rows[3]), d = _mm256_unpackhi_pd(rows[2], rows[3]);
    rows[0] = _mm256_permute2f128_pd(a, c, 0x20), rows[1] = _mm256_permute2f128_pd(b, d, 0x20);
    rows[2] = _mm256_permute2f128_pd(a, c, 0x31), rows[3] = _mm256_permute2f128_pd(b, d, 0x31);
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

static inline void wide_transpose(wide rows[DN_WIDE])
{
    wide a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    for (int k = 0; k < DN_WIDE; k++)
        rows[k] = (wide){a[k], b[k], c[k], d[k]};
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

static inline wide3 wide3_sub(wide3 a, wide3 b)
{
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline wide3 wide3_scale(wide3 a, wide s)
{
    return (wide3){a.x * s, a.y * s, a.z * s};
}

/* One point in one wide, whose last lane is zero. */
static inline wide wide_of(vec3 a)
{
    return (wide){a.x, a.y, a.z, 0};
}

static inline vec3 v3_of(wide a)
{
    return v3(a[0], a[1], a[2]);
}

static inline wide3 wide3_gather(const wide *points, const int indices[DN_WIDE])
{
    wide rows[DN_WIDE] = {points[indices[0]], points[indices[1]], points[indices[2]], points[indices[3]]};
    wide_transpose(rows);
    return (wide3){rows[0], rows[1], rows[2]};
}

/* Adds to four points, which may be the same. */
static inline void wide3_scatter(wide *points, const int indices[DN_WIDE], wide3 a)
{
    wide rows[DN_WIDE] = {a.x, a.y, a.z, wide_all(0)};
    wide_transpose(rows);
    for (int lane = 0; lane < DN_WIDE; lane++)
        points[indices[lane]] += rows[lane];
}

static inline wide wide_gather(const double *values, const int indices[DN_WIDE])
{
    return (wide){values[indices[0]], values[indices[1]], values[indices[2]], values[indices[3]]};
}

static inline double wide_most(wide a)
{
    return dn_max(dn_max(a[0], a[1]), dn_max(a[2], a[3]));
}

#endif
