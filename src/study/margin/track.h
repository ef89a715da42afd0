/* Recorded poses as points in a space of lengths, with their noise and their outliers. */
#ifndef DN_STUDY_MARGIN_TRACK_H
#define DN_STUDY_MARGIN_TRACK_H

#include "core/base/context.h"
#include "sim/model/spline.h"

enum {
    DN_NOISE_ORDER = 6 /* differences of this order leave little of a smooth motion */
};

typedef struct dn_track_point {
    double time;                     /* since the first, s */
    double values[DN_SPLINE_VALUES]; /* m: the position, then the quaternion times twice the lever */
} dn_track_point;

typedef struct dn_track {
    dn_track_point *points;
    int count;
    int changes; /* points that differ from the one before; means are over these, so rests do not thin them */
} dn_track;

dn_track dn_track_of(dn_context *context, const dn_pose_sample *samples, int count);

/* Returns the distance between the first `count` values of two points. */
double dn_track_distance(const double *a, const double *b, int count);

/* A logger that is faster than its source writes each pose several times. Only the first is on time. */
void dn_track_drop_stale(dn_track *track);

/* Drops the few points in a row without which the track is far smoother. Returns how many, and the time of
 * the first. */
int dn_track_drop_outliers(dn_context *context, dn_track *track, double *first_time);

/* Estimates the noise's variance from the difference centred on a point, m2. Errors in the times count too,
 * as the distance covered in them. The track has more than DN_NOISE_ORDER points. */
double dn_track_variance_at(dn_track track, int point);

/* Returns the root mean square noise over the whole track, m. */
double dn_track_noise(dn_track track);

/* Returns the acceleration that a metre of noise gives with no smoothing, 1/s2. */
double dn_track_roughness(dn_track track);

#endif
