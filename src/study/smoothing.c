/* A penalised B-spline (Eilers and Marx, 1996) that trades closeness for jerk. It takes any spacing, has no
 * lag, and passes a frequency f by 1 / (1 + (f / cutoff)^6). */
#include "study/smoothing.h"

#include "body/spline.h"
#include "math/dense.h"

#include <string.h>

#define TOLERATED_NOISE 0.1 /* the root mean square of the acceleration that noise may leave, m/s2 */
#define LEVER 0.2           /* m; a turn counts as the movement of a point this far out */
#define LONGEST_REPEAT 0.05 /* s; a pose that stays for longer is a rest, and not a stale reading */
#define LOWEST_CUTOFF 1.0   /* Hz, unless it is given */
#define LOWEST_RATE 20      /* Hz; sparser poses are waypoints, whose corners would pass for noise */
#define GAP_WEIGHT 1e-6     /* of the straight way between two poses, which settles long gaps */

enum {
    VALUES = DN_SPLINE_VALUES,
    NOISE_ORDER = 6, /* differences of this order leave little of a smooth motion */
    KNOTS_A_CYCLE = 12,
    BAND = 4,       /* the cubic B-splines that overlap */
    MOST_MISFIT = 3 /* times the noise; more than this is motion */
};

typedef struct point {
    double time;           /* since the first, s */
    double values[VALUES]; /* m: the position, then the quaternion times twice the lever */
} point;

typedef struct track {
    point *points;
    int count;
    int changes; /* the points that differ from the one before; means are over these, so rests do not thin
                    them */
} track;

typedef struct curve {
    double spacing; /* s */
    int spans;
    double *controls[VALUES];
} curve;

static double distance(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sqrt(sum);
}

static track track_of(dn_context *context, const dn_pose_sample *samples, int count)
{
    track all = {DN_NEW(context, point, count), count, 1};
    for (int i = 0; i < count; i++) {
        point *at = &all.points[i];
        double agreement = 0;
        for (int k = 0; k < 4 && i > 0; k++)
            agreement += samples[i].pose.orientation[k] * at[-1].values[3 + k];
        at->time = samples[i].time - samples[0].time;
        memcpy(at->values, samples[i].pose.position, sizeof samples[i].pose.position);
        for (int k = 0; k < 4; k++)
            at->values[3 + k] = copysign(2 * LEVER, agreement) * samples[i].pose.orientation[k];
        all.changes += i > 0 && distance(at->values, at[-1].values, VALUES) > 0;
    }
    return all;
}

/* A logger that is faster than its source writes each pose several times. Only the first is on time. */
static void drop_stale_repeats(track *all)
{
    int kept = 0;
    for (int first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && distance(all->points[end].values, all->points[first].values, VALUES) == 0)
            end++;
        bool is_rest = end == all->count || all->points[end].time - all->points[first].time > LONGEST_REPEAT;
        for (int i = first; i < (is_rest ? end : first + 1); i++)
            all->points[kept++] = all->points[i];
    }
    all->count = kept;
}

/* The mean, with no gap counted as longer than twice that of the lowest rate, s. */
static double usual_interval(track all)
{
    double sum = 0;
    for (int i = 1; i < all.count; i++)
        sum += dn_min(all.points[i].time - all.points[i - 1].time, 2.0 / LOWEST_RATE);
    return sum / (all.count - 1);
}

/* Fills the weights of a divided difference of the points from `first`, and returns their length. */
static double difference_weights(const point *first, int order, double *weights)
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

/* The root mean square, m. Errors in the times count too, as the distance covered in them. */
static double noise_of(track all)
{
    double sum = 0, weights[NOISE_ORDER + 1];
    for (const point *at = all.points; at + NOISE_ORDER < all.points + all.count; at++) {
        double length = difference_weights(at, NOISE_ORDER, weights);
        for (int k = 0; k < VALUES; k++) {
            double difference = 0;
            for (int i = 1; i <= NOISE_ORDER; i++)
                difference += weights[i] / length * (at[i].values[k] - at->values[k]);
            sum += difference * difference;
        }
    }
    return sqrt(sum / all.changes);
}

/* The acceleration that a metre of noise gives with no smoothing, 1/s2. */
static double roughness_of(track all)
{
    double sum = 0, weights[3];
    for (int i = 0; i + 2 < all.count; i++)
        sum += pow(2 * difference_weights(all.points + i, 2, weights), 2);
    return sqrt(sum / (all.count - 2));
}

/* Returns the first of the control points that the weights are for. */
static int basis_at(const curve *path, double time, double weights[BAND])
{
    int span = (int)dn_min(time / path->spacing, path->spans - 1);
    double t = time / path->spacing - span, s = 1 - t;
    weights[0] = s * s * s / 6, weights[1] = 2.0 / 3 - t * t * (1 - t / 2);
    weights[3] = t * t * t / 6, weights[2] = 2.0 / 3 - s * s * (1 - s / 2);
    return span;
}

static point curve_at(const curve *path, double time)
{
    double weights[BAND];
    int first = basis_at(path, time, weights);
    point at = {.time = time};
    for (int k = 0; k < VALUES; k++)
        for (int i = 0; i < BAND; i++)
            at.values[k] += weights[i] * path->controls[k][first + i];
    return at;
}

static void add_square(const dn_skyline *matrix, int first, const double row[BAND], double weight)
{
    for (int i = 0; i < BAND; i++)
        for (int j = 0; j <= i; j++)
            matrix->rows[first + i][first + j] += weight * row[i] * row[j];
}

static void pull_toward(const dn_skyline *matrix, const curve *path, const point *at, double weight)
{
    double row[BAND];
    int first = basis_at(path, at->time, row);
    add_square(matrix, first, row, weight);
    for (int k = 0; k < VALUES; k++)
        for (int i = 0; i < BAND; i++)
            path->controls[k][first + i] += weight * row[i] * at->values[k];
}

static void pull_toward_track(const dn_skyline *matrix, const curve *path, track all)
{
    const point *last = all.points + all.count - 1, *from = all.points;
    for (const point *at = all.points; at <= last; at++)
        pull_toward(matrix, path, at, (at[at < last].time - at[-(at > all.points)].time) / 2 / path->spacing);
    for (int knot = 0; knot <= path->spans; knot++) {
        point between = {.time = knot * path->spacing};
        while (from + 1 < last && from[1].time < between.time)
            from++;
        double share = (between.time - from->time) / (from[1].time - from->time);
        for (int k = 0; k < VALUES; k++)
            between.values[k] = from->values[k] + share * (from[1].values[k] - from->values[k]);
        pull_toward(matrix, path, &between, GAP_WEIGHT);
    }
}

static curve fit(dn_context *context, const char *name, track all, double cutoff)
{
    double duration = all.points[all.count - 1].time, spans = ceil(duration * cutoff * KNOTS_A_CYCLE);
    if (!(spans < DN_MOST_SAMPLES))
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s lasts %g s, too long to smooth at %.3g Hz; cut it to %.0f s, or give a lower smoothing",
                name, duration, cutoff, DN_MOST_SAMPLES / (cutoff * KNOTS_A_CYCLE) - 1);
    curve path = {duration / spans, (int)spans, {0}};
    int count = path.spans + BAND - 1;
    dn_skyline matrix = {count, DN_NEW(context, int, count), DN_NEW(context, double *, count)};
    double *entries = DN_NEW(context, double, BAND *count);
    for (int i = 0; i < count; i++) {
        matrix.first[i] = i < BAND ? 0 : i - BAND + 1;
        matrix.rows[i] = entries + (BAND * i - matrix.first[i]);
    }
    for (int k = 0; k < VALUES; k++)
        path.controls[k] = DN_NEW(context, double, count);
    /* A recording far shorter than a cycle is a parabola already, and more weight would only spoil the solve.
     */
    double stiffness = dn_min(pow(2 * DN_PI * cutoff * path.spacing, -6), 1e4);
    for (int span = 0; span < path.spans; span++)
        add_square(&matrix, span, (const double[]){-1, 3, -3, 1}, stiffness);
    pull_toward_track(&matrix, &path, all);
    if (!dn_dense_plain()->factor(&matrix))
        dn_fail(context, DN_INVALID_INPUT, "%s has too few poses to smooth at %.3g Hz; set smoothing to 0",
                name, cutoff);
    for (int k = 0; k < VALUES; k++)
        dn_dense_plain()->solve(&matrix, path.controls[k]);
    dn_release(context, entries);
    dn_release(context, matrix.rows);
    dn_release(context, matrix.first);
    dn_poll(context);
    return path;
}

static void release_curve(dn_context *context, const curve *path)
{
    for (int k = 0; k < VALUES; k++)
        dn_release(context, path->controls[k]);
}

/* The root mean square of what smoothing takes away, m. */
static double misfit_at(dn_context *context, const char *name, track all, double cutoff)
{
    curve path = fit(context, name, all, cutoff);
    double sum = 0;
    for (const point *at = all.points; at < all.points + all.count; at++)
        sum += pow(distance(curve_at(&path, at->time).values, at->values, VALUES), 2);
    release_curve(context, &path);
    return sqrt(sum / all.changes);
}

/* The highest that tames the noise, or else the lowest that takes away little but noise. */
static double choose_cutoff(dn_context *context, const char *name, track all)
{
    double noise = noise_of(all), interval = usual_interval(all);
    /* The filter leaves an acceleration of noise (2 pi cutoff)^2 sqrt(pi cutoff interval / 9). */
    double cutoff = pow(TOLERATED_NOISE / (noise * 4 * DN_PI * DN_PI * sqrt(DN_PI * interval / 9)), 0.4),
           highest = 0.5 / interval;
    cutoff = dn_min(dn_max(cutoff, LOWEST_CUTOFF), highest);
    while (cutoff < highest && misfit_at(context, name, all, cutoff) > MOST_MISFIT * noise)
        cutoff *= 1.2;
    return cutoff;
}

static dn_smoothed resample(dn_context *context, const curve *path, track all, double first_time)
{
    dn_smoothed result = {.samples = DN_NEW(context, dn_pose_sample, path->spans + 1),
                          .count = path->spans + 1};
    for (int i = 0; i < result.count; i++) {
        point at = curve_at(path, i * path->spacing);
        quat turn = q_unit((quat){at.values[3], v3_load(at.values + 4)});
        result.samples[i] = (dn_pose_sample){
            first_time + at.time,
            {{at.values[0], at.values[1], at.values[2]}, {turn.w, turn.v.x, turn.v.y, turn.v.z}}};
    }
    for (const point *at = all.points; at < all.points + all.count; at++) {
        point smooth = curve_at(path, at->time);
        result.moved = dn_max(result.moved, distance(smooth.values, at->values, 3));
        result.turned = dn_max(result.turned, distance(smooth.values + 3, at->values + 3, 4) / LEVER);
    }
    return result;
}

dn_smoothed dn_smooth_poses(dn_context *context, const char *name, const dn_pose_sample *samples, int count,
                            double cutoff)
{
    track all = track_of(context, samples, count);
    bool is_sparse = count <= NOISE_ORDER || usual_interval(all) > 1.0 / LOWEST_RATE;
    if (cutoff == DN_AUTO && (is_sparse || noise_of(all) * roughness_of(all) <= TOLERATED_NOISE))
        cutoff = 0;
    drop_stale_repeats(&all);
    dn_smoothed result = {.count = count};
    if (cutoff == 0 || all.count < BAND) {
        result.samples = dn_duplicate(context, samples, (size_t)count, sizeof *samples);
    } else {
        cutoff = cutoff == DN_AUTO ? choose_cutoff(context, name, all) : cutoff;
        curve path = fit(context, name, all, cutoff);
        result = resample(context, &path, all, samples[0].time);
        result.cutoff = cutoff;
        release_curve(context, &path);
    }
    dn_release(context, all.points);
    return result;
}
