/* SIMD vectors of four doubles. A file compiled for AVX2 gets its instructions, any other what the compiler
 * finds. Neither fuses a multiply with an add, so both give the same bits.
 *
 * On a GPU the four lanes of a quad hold one of the doubles each, so there a wide is one double long. */
#ifndef DN_CORE_MATH_WIDE_H
#define DN_CORE_MATH_WIDE_H

#include "core/math/lanes.h"
#include "core/math/warp.h"

#include <stdint.h>

enum {
    DN_WIDE = 4,
    DN_WIDE_BYTES = DN_WIDE / DN_QUAD * sizeof(double)
};

typedef double wide __attribute__((vector_size(DN_WIDE_BYTES), aligned(DN_WIDE_BYTES), may_alias));
typedef double wide_unaligned __attribute__((vector_size(DN_WIDE_BYTES), aligned(8), may_alias));
typedef int64_t wide_mask __attribute__((vector_size(DN_WIDE_BYTES), aligned(DN_WIDE_BYTES)));

/* Where a wide is kept, laid out alike on the CPU and the GPU. Reach `wide` through dn_own_slots. */
typedef union wide_slot {
    wide wide;
    double at[DN_WIDE];
} wide_slot;

/* A struct or an array of slots, moved along so that each one's `wide` is this lane's share. */
static inline void *dn_own_slots(const void *slots)
{
    return (double *)slots + dn_warp_lane() % DN_QUAD;
}

static inline int dn_wide_groups(int count)
{
    return (count + DN_WIDE - 1) / DN_WIDE;
}

static inline wide wide_all(double value)
{
    return value - (wide){0}; /* unlike a sum, this keeps the sign of a zero */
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

#ifdef DN_DEVICE

/* It sums over all quads, so it follows the DN_EACH_ROW in which they worked out `a`. */
static inline double wide_sum(wide a)
{
    return dn_warp_sum(a[0]);
}

static inline void wide_put(wide_mask mask, wide_slot *slot, wide value)
{
    if (mask[0])
        slot->wide = value;
}

#else

static inline double wide_sum(wide a)
{
    return (a[0] + a[1]) + (a[2] + a[3]);
}

static inline void wide_put(wide_mask mask, wide_slot *slot, wide value)
{
    slot->wide = (wide)((mask & (wide_mask)value) | (~mask & (wide_mask)slot->wide));
}

#endif

#ifdef DN_DEVICE

static inline wide wide_min(wide a, wide b)
{
    return (wide){dn_min(a[0], b[0])};
}

static inline wide wide_max(wide a, wide b)
{
    return (wide){dn_max(a[0], b[0])};
}

static inline wide wide_sqrt(wide a)
{
    return (wide){sqrt(a[0])};
}

static inline bool wide_any_less(wide a, wide b)
{
    return a[0] < b[0];
}

/* Each exchange halves the sums that a lane carries. */
static inline wide wide_sums(wide a, wide b, wide c, wide d)
{
    int lane = dn_warp_lane();
    double ab = (lane & 1 ? b : a)[0] + dn_warp_read((lane & 1 ? a : b)[0], lane ^ 1);
    double cd = (lane & 1 ? d : c)[0] + dn_warp_read((lane & 1 ? c : d)[0], lane ^ 1);
    double sum = (lane & 2 ? cd : ab) + dn_warp_read(lane & 2 ? ab : cd, lane ^ 2);
    for (int bit = DN_QUAD; bit < DN_WARP; bit *= 2)
        sum += dn_warp_read(sum, lane ^ bit);
    return (wide){sum};
}

#elif defined(__AVX2__)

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
    rows[0] = _mm256_permute2f128_pd(a, c, 0x20);
    rows[1] = _mm256_permute2f128_pd(b, d, 0x20);
    rows[2] = _mm256_permute2f128_pd(a, c, 0x31);
    rows[3] = _mm256_permute2f128_pd(b, d, 0x31);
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

typedef struct wide3_slot {
    wide_slot x, y, z;
} wide3_slot;

static inline void wide_get(const wide_slot *slots, int count, wide *values)
{
    for (int i = 0; i < count; i++)
        values[i] = slots[i].wide;
}

static inline wide3 wide3_get(const wide3_slot *slot)
{
    return (wide3){slot->x.wide, slot->y.wide, slot->z.wide};
}

static inline void wide3_set(wide3_slot *slot, wide3 value)
{
    slot->x.wide = value.x;
    slot->y.wide = value.y;
    slot->z.wide = value.z;
}

static inline void wide3_put(wide_mask mask, wide3_slot *slot, wide3 value)
{
    wide_put(mask, &slot->x, value.x);
    wide_put(mask, &slot->y, value.y);
    wide_put(mask, &slot->z, value.z);
}

static inline vec3 wide3_at(const wide3_slot *slot, int lane)
{
    return v3(slot->x.at[lane], slot->y.at[lane], slot->z.at[lane]);
}

static inline void wide3_set_at(wide3_slot *slot, int lane, vec3 value)
{
    slot->x.at[lane] = value.x;
    slot->y.at[lane] = value.y;
    slot->z.at[lane] = value.z;
}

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

#ifdef DN_DEVICE

/* The headers of films need these, though films stay on the CPU. */
wide wide_of(vec3 a);
vec3 v3_of(wide a);
wide3 wide3_gather(const wide *points, const int indices[DN_WIDE]);
void wide_transpose(wide rows[DN_WIDE]);

#else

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

#endif
