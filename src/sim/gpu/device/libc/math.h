/* A device has no C library. What it has no instruction for is in sim/gpu/device/libc/elementary.h. */
#ifndef DN_SIM_GPU_DEVICE_LIBC_MATH_H
#define DN_SIM_GPU_DEVICE_LIBC_MATH_H

#include "sim/gpu/device/libc/elementary.h"

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define copysign __builtin_copysign
#define fabs __builtin_fabs
#define floor __builtin_floor
#define fmax __builtin_fmax
#define isfinite __builtin_isfinite
#define sqrt __builtin_sqrt
#define sqrtf __builtin_sqrtf

#define atan2 dn_atan2
#define cos dn_cos
#define exp dn_exp
#define expm1 dn_expm1
#define log1p dn_log1p
#define sin dn_sin

/* Only host code calls these, and the compiler drops it. */
double hypot(double a, double b);
double tan(double angle);

#endif
