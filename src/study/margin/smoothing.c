/* Smooths with a P-spline (Eilers and Marx 1996) that penalizes jerk. It takes any spacing, has no lag, and
 * passes a frequency f with the gain 1 / (1 + (f / cutoff)^6). */
#include "study/margin/smoothing.h"

#include "core/base/sort.h"
#include "core/math/dense.h"
#include "study/margin/track.h"

#define TOLERATED_NOISE 0.1 /* the root mean square of the acceleration that noise may leave, m/s2 */
#define LOWEST_CUTOFF 1.0   /* Hz, unless it is given */
#define LOWEST_RATE 20      /* Hz; sparser poses are waypoints, whose corners would pass for noise */
#define WINDOW 0.08         /* s; about the briefest move of a robot */
#define MIN_MISFIT 1e-5     /* m */
#define GAP_WEIGHT 1e-6     /* the weight of the line between two poses, which regularizes long gaps */

enum {
    VALUES = DN_SPLINE_VALUES,
    KNOTS_A_CYCLE = 12,
    BAND = 4,      /* the cubic B-splines that overlap */
    MAX_MISFIT = 3 /* times the noise; more than this is motion */
};

typedef struct curve {
    double spacing; /* s */
    int spans;
    double *controls[VALUES];
} curve;

/* Returns the mean interval, s, with no gap counted as longer than twice that of the lowest rate. */
static double usual_interval(dn_track all)
{
    double sum = 0;
    for (int i = 1; i < all.count; i++)
        sum += dn_min(all.points[i].time - all.points[i - 1].time, 2.0 / LOWEST_RATE);
    return sum / (all.count - 1);
}

/* Returns the first of the control points that the weights are for. */
static int basis_at(const curve *path, double time, double weights[BAND])
{
    int span = (int)dn_min(time / path->spacing, path->spans - 1);
    double t = time / path->spacing - span, s = 1 - t;
    weights[0] = s * s * s / 6;
    weights[1] = 2.0 / 3 - t * t * (1 - t / 2);
    weights[3] = t * t * t / 6;
    weights[2] = 2.0 / 3 - s * s * (1 - s / 2);
    return span;
}

static dn_track_point curve_at(const curve *path, double time)
{
    double weights[BAND];
    int first = basis_at(path, time, weights);
    dn_track_point at = {.time = time};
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

static void add_data_term(const dn_skyline *matrix, const curve *path, const dn_track_point *at,
                          double weight)
{
    double row[BAND];
    int first = basis_at(path, at->time, row);
    add_square(matrix, first, row, weight);
    for (int k = 0; k < VALUES; k++)
        for (int i = 0; i < BAND; i++)
            path->controls[k][first + i] += weight * row[i] * at->values[k];
}

static void add_data_terms(const dn_skyline *matrix, const curve *path, dn_track all)
{
    const dn_track_point *last = all.points + all.count - 1, *from = all.points;
    for (const dn_track_point *at = all.points; at <= last; at++)
        add_data_term(matrix, path, at,
                      (at[at < last].time - at[-(at > all.points)].time) / 2 / path->spacing);
    for (int knot = 0; knot <= path->spans; knot++) {
        dn_track_point between = {.time = knot * path->spacing};
        while (from + 1 < last && from[1].time < between.time)
            from++;
        double fraction = (between.time - from->time) / (from[1].time - from->time);
        for (int k = 0; k < VALUES; k++)
            between.values[k] = from->values[k] + fraction * (from[1].values[k] - from->values[k]);
        add_data_term(matrix, path, &between, GAP_WEIGHT);
    }
}

static curve fit(dn_context *context, const char *name, dn_track all, double cutoff)
{
    double duration = all.points[all.count - 1].time, spans = ceil(duration * cutoff * KNOTS_A_CYCLE);
    if (!(spans < DN_MAX_SAMPLES))
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s lasts %g s, too long to smooth at %.3g Hz; cut it to %.0f s, or give a lower smoothing",
                name, duration, cutoff, DN_MAX_SAMPLES / (cutoff * KNOTS_A_CYCLE) - 1);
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
    add_data_terms(&matrix, &path, all);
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

/* Replaces each value by the mean of those within a window round it. */
static void average_over_windows(dn_context *context, double *values, int count, int reach)
{
    double *sums = DN_NEW(context, double, count + 1);
    for (int i = 0; i < count; i++)
        sums[i + 1] = sums[i] + values[i];
    for (int i = 0; i < count; i++) {
        int first = i > reach ? i - reach : 0, end = i + reach < count ? i + reach + 1 : count;
        values[i] = (sums[end] - sums[first]) / (end - first);
    }
    dn_release(context, sums);
}

/* Returns the noise's variance round each point, but no less than the median, since rests may have none. */
static double *local_variances(dn_context *context, dn_track all, int reach)
{
    double *variances = DN_NEW(context, double, all.count);
    for (int i = 0; i < all.count && all.count > DN_NOISE_ORDER; i++)
        variances[i] = dn_track_variance_at(all, i);
    average_over_windows(context, variances, all.count, 2 * reach);
    double *moving = DN_NEW(context, double, all.count);
    int count = 0;
    for (int i = 1; i < all.count; i++)
        if (dn_track_distance(all.points[i].values, all.points[i - 1].values, VALUES) > 0)
            moving[count++] = variances[i];
    dn_sort_numbers(moving, (size_t)count);
    for (int i = 0; i < all.count; i++)
        variances[i] = dn_max(variances[i], dn_max(moving[count / 2], MIN_MISFIT * MIN_MISFIT));
    dn_release(context, moving);
    return variances;
}

/* Returns whether smoothing removes more than noise: overall, or in one brisk move that a mean would hide. */
static bool removes_motion(dn_context *context, const curve *path, dn_track all, double noise,
                           const double *variances, int reach)
{
    double sum = 0, *misfits = DN_NEW(context, double, all.count);
    for (int i = 0; i < all.count; i++) {
        misfits[i] = pow(
            dn_track_distance(curve_at(path, all.points[i].time).values, all.points[i].values, VALUES), 2);
        sum += misfits[i];
    }
    average_over_windows(context, misfits, all.count, reach);
    bool takes = sqrt(sum / all.changes) > MAX_MISFIT * noise;
    for (int i = 0; i < all.count; i++)
        takes |= misfits[i] > MAX_MISFIT * MAX_MISFIT * variances[i];
    dn_release(context, misfits);
    return takes;
}

/* Returns the highest cutoff that suppresses the noise, or else the lowest that removes little but noise. */
static double choose_cutoff(dn_context *context, const char *name, dn_track all)
{
    double noise = dn_track_noise(all), interval = usual_interval(all);
    /* The filter leaves an acceleration of noise (2 pi cutoff)^2 sqrt(pi cutoff interval / 9). */
    double cutoff = pow(TOLERATED_NOISE / (noise * 4 * DN_PI * DN_PI * sqrt(DN_PI * interval / 9)), 0.4),
           highest = 0.5 / interval;
    cutoff = dn_min(dn_max(cutoff, LOWEST_CUTOFF), highest);
    int reach = (int)dn_clamp(WINDOW / 2 / interval, 3, all.count);
    double *variances = local_variances(context, all, reach);
    for (bool takes = true; takes && cutoff < highest;) {
        curve path = fit(context, name, all, cutoff);
        takes = removes_motion(context, &path, all, noise, variances, reach);
        release_curve(context, &path);
        cutoff *= takes ? 1.2 : 1;
    }
    dn_release(context, variances);
    return cutoff;
}

static dn_smoothed resample(dn_context *context, const curve *path, dn_track all, double first_time)
{
    dn_smoothed result = {.samples = DN_NEW(context, dn_pose_sample, path->spans + 1),
                          .count = path->spans + 1};
    for (int i = 0; i < result.count; i++) {
        dn_track_point at = curve_at(path, i * path->spacing);
        quat turn = q_normalize((quat){at.values[3], v3_load(at.values + 4)});
        result.samples[i] = (dn_pose_sample){
            first_time + at.time,
            {{at.values[0], at.values[1], at.values[2]}, {turn.w, turn.v.x, turn.v.y, turn.v.z}}};
    }
    for (const dn_track_point *at = all.points; at < all.points + all.count; at++) {
        dn_track_point smooth = curve_at(path, at->time);
        result.moved = dn_max(result.moved, dn_track_distance(smooth.values, at->values, 3));
        result.turned =
            dn_max(result.turned, dn_track_distance(smooth.values + 3, at->values + 3, 4) / DN_POSE_LEVER);
    }
    return result;
}

dn_smoothed dn_smooth_poses(dn_context *context, const char *name, const dn_pose_sample *samples, int count,
                            double cutoff)
{
    dn_track all = dn_track_of(context, samples, count);
    bool is_sparse = count <= DN_NOISE_ORDER || usual_interval(all) > 1.0 / LOWEST_RATE;
    if (cutoff == DN_AUTO && (is_sparse || dn_track_noise(all) * dn_track_roughness(all) <= TOLERATED_NOISE))
        cutoff = 0;
    dn_track_drop_stale(&all);
    dn_smoothed result = {.count = count};
    if (cutoff == 0 || all.count < BAND) {
        result.samples = dn_duplicate(context, samples, (size_t)count, sizeof *samples);
    } else {
        double first_outlier = 0;
        int outliers = dn_track_drop_outliers(context, &all, &first_outlier);
        cutoff = cutoff == DN_AUTO ? choose_cutoff(context, name, all) : cutoff;
        curve path = fit(context, name, all, cutoff);
        result = resample(context, &path, all, samples[0].time);
        result.cutoff = cutoff;
        result.outliers = outliers;
        result.first_outlier = first_outlier;
        release_curve(context, &path);
    }
    dn_release(context, all.points);
    return result;
}
