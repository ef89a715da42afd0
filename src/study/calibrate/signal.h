/* One measured quantity of a log, ready to compare with a simulation. */
#ifndef DN_STUDY_CALIBRATE_SIGNAL_H
#define DN_STUDY_CALIBRATE_SIGNAL_H

#include "sim/model/spline.h"
#include "study/calibrate/log.h"

typedef enum dn_signal_kind {
    DN_SIGNAL_FORCE = DN_CHANNEL_FORCE,
    DN_SIGNAL_TORQUE = DN_CHANNEL_TORQUE,
    DN_SIGNAL_MANIFOLD = DN_CHANNEL_MANIFOLD,
    DN_SIGNAL_CUP = DN_CHANNEL_CUP,
    DN_SIGNAL_TRANSLATION, /* the carton's offset from the tool, along the world's axis `index`, m */
    DN_SIGNAL_ROTATION,    /* the carton's rotation on the tool since the start, about that axis, rad */
    DN_SIGNAL_KINDS
} dn_signal_kind;

typedef struct dn_signal {
    dn_signal_kind kind;
    int index;
    int first, count; /* its place among the samples of the log */
    double noise;     /* a standard deviation, from how rough it is */
    double scale;     /* the usual size of its kind in this log */
} dn_signal;

typedef struct dn_signals {
    DN_LIST(dn_signal) list;
    DN_LIST(double) times, values;
} dn_signals;

/* Keeps the rows from `from` to `to`, and averages those that fall in one `step`. All are in s. */
dn_signals dn_signals_of(dn_context *context, const dn_log *log, double from, double to, double step);

/* A name is like "fx" or "cup3", and a unit like "N". */
const char *dn_signal_name(dn_context *context, const dn_signal *signal);
const char *dn_signal_unit(dn_signal_kind kind);

/* Rounding errors become 0. */
static inline double dn_signal_rounded(const dn_signal *signal, double value)
{
    return fabs(value) < 1e-8 * signal->scale ? 0 : value;
}

/* Returns the carton's rotation vector relative to the tool, in the world's axes, since the two were at
 * `start`. */
vec3 dn_relative_rotation_since(quat tool, quat carton, quat start);

/* Returns that `start`, for the two as they are now. */
static inline quat dn_relative_orientation(quat tool, quat carton)
{
    return q_mul(q_inverse(tool), carton);
}

/* Estimates the standard deviation from the median absolute value. It overwrites the values. */
double dn_robust_deviation(double *values, int count);

#endif
