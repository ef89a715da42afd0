/* A window over the sine would add its own acceleration. Instead, at each end, a quintic blends from rest to
 * one of the sine's turning points. */
#include "sim/model/chirp.h"

#include "core/math/vec3.h"

#define FIRST_TURN 0.75    /* cycles */
#define MIN_BLEND 0.5      /* cycles; a shorter one would need more acceleration than the sine has */
#define QUINTIC_PEAK 5.774 /* the peak acceleration of a minimum-jerk unit move in unit time */

/* Returns the logarithm of the ratio of the frequencies, or 0 for a linear sweep. */
static double sweep_growth(const dn_chirp_def *chirp)
{
    const double *f = chirp->frequency;
    return chirp->sweep == DN_SWEEP_LOGARITHMIC ? log1p((f[1] - f[0]) / f[0]) : 0;
}

static double sweep_cycles(const dn_chirp_def *chirp, double growth, double fraction)
{
    const double *f = chirp->frequency;
    return chirp->duration * (growth != 0 ? f[0] * expm1(fraction * growth) / growth
                                          : fraction * (f[0] + fraction * (f[1] - f[0]) / 2));
}

/* Inverts sweep_cycles. */
static double sweep_fraction(const dn_chirp_def *chirp, double growth, double cycles)
{
    const double *f = chirp->frequency, mean = cycles / chirp->duration;
    return growth != 0 ? log1p(mean * growth / f[0]) / growth
                       : 2 * mean / (f[0] + sqrt(f[0] * f[0] + 2 * mean * (f[1] - f[0])));
}

static double sweep_offset(const dn_chirp_def *chirp, double growth, double fraction)
{
    const double *f = chirp->frequency, *a = chirp->acceleration;
    double rate = 2 * DN_PI * (growth != 0 ? f[0] * exp(fraction * growth) : f[0] + fraction * (f[1] - f[0]));
    return (a[0] + fraction * (a[1] - a[0])) / (rate * rate) *
           sin(2 * DN_PI * sweep_cycles(chirp, growth, fraction));
}

/* The quintic is at rest for `u` = 0, and has this value and these derivatives at 1. */
static double quintic_from_rest(double u, double value, double slope, double curvature)
{
    double left = 1 - u;
    return u * u * u *
           (value * (10 + u * (6 * u - 15)) - slope * left * (4 - 3 * u) + curvature * left * left / 2);
}

/* Blends from rest at the fraction `end` to the sweep at `cycles`. */
static double blend_offset(const dn_chirp_def *chirp, double growth, double fraction, double end,
                           double cycles)
{
    const double step = 1e-3; /* of the blend, for central differences */
    double turn = sweep_fraction(chirp, growth, cycles), span = turn - end;
    double before = sweep_offset(chirp, growth, turn - step * span),
           value = sweep_offset(chirp, growth, turn), after = sweep_offset(chirp, growth, turn + step * span);
    return quintic_from_rest((fraction - end) / span, value, (after - before) / (2 * step),
                             (after - 2 * value + before) / (step * step));
}

/* A chirp too short to reach a turning point goes out and back once. */
static double single_stroke(const dn_chirp_def *chirp, double fraction, double cycles)
{
    double half = chirp->duration / 2, rate = DN_PI * cycles / half;
    double stroke = (chirp->acceleration[0] + chirp->acceleration[1]) / 2 *
                    dn_min(1 / (rate * rate), half * half / QUINTIC_PEAK);
    return quintic_from_rest(2 * dn_min(fraction, 1 - fraction), -stroke, 0, 0);
}

double dn_chirp_offset(const dn_chirp_def *chirp, double time)
{
    double fraction = (time - chirp->start) / chirp->duration;
    if (fraction <= 0 || fraction >= 1)
        return 0;
    double growth = sweep_growth(chirp), cycles = sweep_cycles(chirp, growth, fraction),
           all = sweep_cycles(chirp, growth, 1);
    double last_turn = FIRST_TURN + floor(2 * (all - MIN_BLEND - FIRST_TURN)) / 2;
    if (last_turn < FIRST_TURN)
        return single_stroke(chirp, fraction, all);
    if (cycles < FIRST_TURN)
        return blend_offset(chirp, growth, fraction, 0, FIRST_TURN);
    return cycles > last_turn ? blend_offset(chirp, growth, fraction, 1, last_turn)
                              : sweep_offset(chirp, growth, fraction);
}
