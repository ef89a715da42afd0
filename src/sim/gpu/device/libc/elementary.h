/* The elementary functions that drives need, by range reduction and Taylor's series, to a few units in the
 * last place. They are for finite arguments, and results that neither overflow nor underflow. */
#ifndef DN_SIM_GPU_DEVICE_LIBC_ELEMENTARY_H
#define DN_SIM_GPU_DEVICE_LIBC_ELEMENTARY_H

#include <stdint.h>

/* Each constant comes with the remainder of rounding it to a double. */
#define DN_HALF_PI 1.5707963267948966
#define DN_HALF_PI_REST 6.123233995736766e-17
#define DN_LN2 0.6931471805599453
#define DN_LN2_REST 2.3190468138462996e-17

typedef union dn_double_bits {
    double value;
    uint64_t bits;
} dn_double_bits;

/* Returns x - count (unit + rest), with one rounding for each of the two parts. */
static inline double dn_reduced(double x, double count, double unit, double rest)
{
    return __builtin_fma(-count, rest, __builtin_fma(-count, unit, x));
}

/* Returns sin(x + quarters pi / 2). */
__attribute__((noinline)) static double dn_shifted_sin(double x, int quarters)
{
    double count = __builtin_rint(x * (1 / DN_HALF_PI)),
           r = dn_reduced(x, count, DN_HALF_PI, DN_HALF_PI_REST);
    int64_t quadrant = (int64_t)count + quarters;
    double sum = 1;
    if (quadrant & 1) {
        for (int n = 16; n > 0; n -= 2)
            sum = 1 - sum * (r * r * (1.0 / (n * (n - 1))));
    } else {
        for (int n = 16; n > 0; n -= 2)
            sum = 1 - sum * (r * r * (1.0 / (n * (n + 1))));
        sum *= r;
    }
    return quadrant & 2 ? -sum : sum;
}

static inline double dn_sin(double x)
{
    return dn_shifted_sin(x, 0);
}

static inline double dn_cos(double x)
{
    return dn_shifted_sin(x, 1);
}

/* Returns the sum of square^n / (2 n + 1), for a square within 0.18 of 0. */
static inline double dn_odd_series(double square)
{
    double sum = 0;
    for (int n = 20; n >= 0; n--)
        sum = 1.0 / (2 * n + 1) + square * sum;
    return sum;
}

__attribute__((noinline)) static double dn_atan2(double y, double x)
{
    double across = __builtin_fabs(y), along = __builtin_fabs(x);
    double low = across < along ? across : along, high = across < along ? along : across, angle = 0;
    if (low > 0) {
        int is_past_eighth = low > 0.4142 * high;
        double tangent = is_past_eighth ? (low - high) / (low + high) : low / high;
        angle = is_past_eighth * (DN_HALF_PI / 2) + tangent * dn_odd_series(-tangent * tangent);
    }
    angle = across > along ? DN_HALF_PI - angle : angle;
    return __builtin_copysign(x < 0 ? 2 * DN_HALF_PI - angle : angle, y);
}

/* Returns exp(x) - less. */
__attribute__((noinline)) static double dn_exp_less(double x, double less)
{
    double count = __builtin_rint(x * (1 / DN_LN2)), r = dn_reduced(x, count, DN_LN2, DN_LN2_REST), sum = 0;
    for (int n = 14; n > 0; n--)
        sum = (1 + sum) * (r * (1.0 / n));
    double power = (dn_double_bits){.bits = (uint64_t)(1023 + (int64_t)count) << 52}.value;
    return (power - less) + power * sum;
}

static inline double dn_exp(double x)
{
    return dn_exp_less(x, 0);
}

static inline double dn_expm1(double x)
{
    return dn_exp_less(x, 1);
}

__attribute__((noinline)) static double dn_log1p(double x)
{
    double whole = 1 + x;
    int64_t count = (int64_t)((dn_double_bits){whole * 1.4142}.bits >> 52) - 1023;
    double near_one = whole * (dn_double_bits){.bits = (uint64_t)(1023 - count) << 52}.value;
    double ratio = (near_one - 1) / (near_one + 1), lost = x - (whole - 1);
    return (double)count * DN_LN2 + (2 * ratio * dn_odd_series(ratio * ratio) + lost / whole);
}

#endif
