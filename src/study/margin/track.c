/* Estimates the noise of recorded poses by divided differences, and rejects stale readings and outliers. */
#include "study/margin/track.h"

#include <string.h>

#define LONGEST_REPEAT 0.05 /* s; a pose that stays for longer is a rest, and not a stale reading */
#define LONGEST_BRIDGE 0.07 /* s, from the point before some outliers to the one after */
#define MIN_OUTLIER 2e-4    /* m */
#define OUTLIER_RATIO 16    /* a lone outlier is then 14 times the noise round it */

enum {
    CONTEXT = 9,
    LONGEST_RUN = 4
};

double dn_track_distance(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sqrt(sum);
}

dn_track dn_track_of(dn_context *context, const dn_pose_sample *samples, int count)
{
    dn_track track = {DN_NEW(context, dn_track_point, count), count, 1};
    for (int i = 0; i < count; i++) {
        dn_track_point *at = &track.points[i];
        double agreement = 0;
        for (int k = 0; k < 4 && i > 0; k++)
            agreement += samples[i].pose.orientation[k] * at[-1].values[3 + k];
        at->time = samples[i].time - samples[0].time;
        memcpy(at->values, samples[i].pose.position, sizeof samples[i].pose.position);
        for (int k = 0; k < 4; k++)
            at->values[3 + k] = copysign(2 * DN_POSE_LEVER, agreement) * samples[i].pose.orientation[k];
        track.changes += i > 0 && dn_track_distance(at->values, at[-1].values, DN_SPLINE_VALUES) > 0;
    }
    return track;
}

void dn_track_drop_stale(dn_track *track)
{
    int kept = 0;
    for (int first = 0, end = 0; first < track->count; first = end) {
        while (end < track->count && dn_track_distance(track->points[end].values, track->points[first].values,
                                                       DN_SPLINE_VALUES) == 0)
            end++;
        bool is_rest =
            end == track->count || track->points[end].time - track->points[first].time > LONGEST_REPEAT;
        for (int i = first; i < (is_rest ? end : first + 1); i++)
            track->points[kept++] = track->points[i];
    }
    track->count = kept;
}

/* Fills the weights of a divided difference of the points from `first`, and returns their length. */
static double difference_weights(const dn_track_point *first, int order, double *weights)
{
    double sum = 0;
    for (int i = 0; i <= order; i++) {
        double product = 1;
        for (int j = 0; j <= order; j++)
            product *= i == j ? 1 : first[i].time - first[j].time;
        weights[i] = 1 / product;
        sum += weights[i] * weights[i];
    }
    return sqrt(sum);
}

static double variance_from(const dn_track_point *first)
{
    double sum = 0, weights[DN_NOISE_ORDER + 1], length = difference_weights(first, DN_NOISE_ORDER, weights);
    for (int k = 0; k < DN_SPLINE_VALUES; k++) {
        double difference = 0;
        for (int i = 1; i <= DN_NOISE_ORDER; i++)
            difference += weights[i] / length * (first[i].values[k] - first->values[k]);
        sum += difference * difference;
    }
    return sum;
}

double dn_track_variance_at(dn_track track, int point)
{
    int first = point - DN_NOISE_ORDER / 2;
    return variance_from(track.points + (int)dn_clamp(first, 0, track.count - DN_NOISE_ORDER - 1));
}

double dn_track_noise(dn_track track)
{
    double sum = 0;
    for (int i = 0; i + DN_NOISE_ORDER < track.count; i++)
        sum += variance_from(track.points + i);
    return sqrt(sum / track.changes);
}

double dn_track_roughness(dn_track track)
{
    double sum = 0, weights[3];
    for (int i = 0; i + 2 < track.count; i++)
        sum += pow(2 * difference_weights(track.points + i, 2, weights), 2);
    return sqrt(sum / (track.count - 2));
}

/* Sums the variances among up to CONTEXT points on each side of a run, with or without the run. */
static double variance_round(dn_track track, int first, int length, bool with_run)
{
    dn_track_point near[2 * CONTEXT + LONGEST_RUN];
    int count = 0;
    for (int i = first < CONTEXT ? 0 : first - CONTEXT; i < first + length + CONTEXT && i < track.count; i++)
        if (with_run || i < first || i >= first + length)
            near[count++] = track.points[i];
    double sum = 0;
    for (int i = 0; i + DN_NOISE_ORDER < count; i++)
        sum += variance_from(near + i);
    return count > DN_NOISE_ORDER + 2 ? sum : INFINITY;
}

/* A corner of the real motion stays rough, whichever points are left out. */
static bool is_outlying(dn_track track, int first, int length)
{
    if (track.points[first + length].time - track.points[first - 1].time > LONGEST_BRIDGE)
        return false;
    /* This difference has nearly half of a lone outlier's square. */
    if (dn_track_variance_at(track, first) < MIN_OUTLIER * MIN_OUTLIER / 100)
        return false;
    double with_run = variance_round(track, first, length, true);
    return with_run > MIN_OUTLIER * MIN_OUTLIER &&
           with_run > OUTLIER_RATIO * variance_round(track, first, length, false);
}

int dn_track_drop_outliers(dn_context *context, dn_track *track, double *first_time)
{
    int before = track->count;
    *first_time = INFINITY;
    bool *dropped = DN_NEW(context, bool, track->count);
    for (int length = 1; length <= LONGEST_RUN && track->count > 2 * CONTEXT; length++) {
        for (int i = 1; i + length < track->count; i++) {
            if (i % 4096 == 0)
                dn_poll(context);
            if (!is_outlying(*track, i, length))
                continue;
            *first_time = dn_min(*first_time, track->points[i].time);
            for (int end = i + length; i < end; i++)
                dropped[i] = true;
        }
        int kept = 0;
        for (int i = 0; i < track->count; i++) {
            if (!dropped[i])
                track->points[kept++] = track->points[i];
            dropped[i] = false;
        }
        track->count = kept;
    }
    dn_release(context, dropped);
    return before - track->count;
}
