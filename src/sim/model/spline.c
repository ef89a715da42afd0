/* Fits a cubic Hermite spline to timed poses, and limits its overshoot. */
#include "sim/model/spline.h"

#include "core/base/assert.h"
#include "sim/model/parameters.h"

#define GAP_RATIO 4
#define MIN_INTERVAL 1e-9 /* s */
#define MAX_DURATION 1e9  /* s */

/* Poses further apart than this, in s, are waypoints. They imply no turning point between them. */
#define WAYPOINT_INTERVAL 0.25

/* Noise and rounding cause less overshoot than this, in m or in units of a quaternion. */
#define OVERSHOOT_TOLERANCE 1e-4

static void check_sample(dn_context *context, const char *name, const dn_pose_sample *samples, size_t i)
{
    const dn_pose *pose = &samples[i].pose;
    double time = samples[i].time - samples[0].time;
    if (!(time <= MAX_DURATION) ||
        (i > 0 && !(time - (samples[i - 1].time - samples[0].time) >= MIN_INTERVAL)))
        dn_fail(context, DN_INVALID_INPUT,
                "%s[%zu].time is %.15g; it must be later than the one before, and within %g s of the first",
                name, i, samples[i].time, MAX_DURATION);
    for (int k = 0; k < 3; k++)
        if (!(fabs(pose->position[k]) <= DN_MAX_POSITION))
            dn_fail(context, DN_INVALID_INPUT, "%s[%zu].pose.position holds %g; it must be from %g to %g m",
                    name, i, pose->position[k], -DN_MAX_POSITION, DN_MAX_POSITION);
    double length = hypot(pose->orientation[0], v3_length(v3_load(pose->orientation + 1)));
    if (!(fabs(length - 1) <= 0.1))
        dn_fail(context, DN_INVALID_INPUT,
                "%s[%zu].pose.orientation has a length of %g; it must be a unit quaternion", name, i, length);
}

static quat turn_of(const double *values)
{
    return (quat){values[3], v3_load(values + 4)};
}

/* Picks the quaternion's sign that is nearer to the knot before. */
static void set_values(dn_knot *knot, const dn_pose *pose, quat before)
{
    quat turn = dn_placement_of_pose(pose).rotation;
    double sign = copysign(1, turn.w * before.w + v3_dot(turn.v, before.v));
    v3_store(knot->values, v3_load(pose->position));
    knot->values[3] = sign * turn.w;
    v3_store(knot->values + 4, v3_scale(turn.v, sign));
}

/* Returns the length of the interval after knot `i`, which is infinite outside the spline. */
static double interval(const dn_spline *spline, int i)
{
    return i >= 0 && i + 1 < spline->count ? spline->knots[i + 1].time - spline->knots[i].time : INFINITY;
}

/* One row of the tridiagonal system: before * s[i - 1] + own * s[i] + after * s[i + 1] = chords * (before *
 * d[i - 1] + after * d[i]), for slopes s and secants d. */
typedef struct equation {
    double before, own, after, chords;
} equation;

/* The acceleration is continuous, except beside a gap, where that would make the close samples ring. There,
 * as at the ends, the last interval is a parabola. */
static equation equation_at(const dn_spline *spline, int i)
{
    double left = interval(spline, i - 1), right = interval(spline, i);
    if (i == 0 || (i + 1 < spline->count && left > GAP_RATIO * dn_max(right, interval(spline, i + 1))))
        return (equation){0, 1, 1, 2};
    if (i + 1 == spline->count || right > GAP_RATIO * dn_max(left, interval(spline, i - 2)))
        return (equation){1, spline->count == 2 ? 2 : 1, 0, spline->count == 2 ? 3 : 2};
    return (equation){right / (left + right), 2, left / (left + right), 3};
}

static void solve_slopes(dn_context *context, const dn_spline *spline)
{
    double *carried = DN_NEW(context, double, spline->count);
    for (int i = 0; i < spline->count; i++) {
        equation row = equation_at(spline, i);
        dn_knot *knot = &spline->knots[i];
        const dn_knot *before = knot - (i > 0), *after = knot + (i + 1 < spline->count);
        double pivot = row.own - row.before * carried[i - (i > 0)],
               left = row.chords * row.before / interval(spline, i - 1),
               right = row.chords * row.after / interval(spline, i);
        carried[i] = row.after / pivot;
        for (int k = 0; k < DN_SPLINE_VALUES; k++)
            knot->slopes[k] =
                (left * (knot->values[k] - before->values[k]) + right * (after->values[k] - knot->values[k]) -
                 row.before * before->slopes[k]) /
                pivot;
    }
    for (int i = spline->count - 2; i >= 0; i--)
        for (int k = 0; k < DN_SPLINE_VALUES; k++)
            spline->knots[i].slopes[k] -= carried[i] * spline->knots[i + 1].slopes[k];
    dn_release(context, carried);
}

static double chord(const dn_spline *spline, int i, int k)
{
    return (spline->knots[i + 1].values[k] - spline->knots[i].values[k]) / interval(spline, i);
}

/* Returns the second derivative by divided differences, at a knot or the nearest one that has two
 * neighbours. */
static double curvature(const dn_spline *spline, int i, int k)
{
    i = (int)dn_clamp(i, 1, spline->count - 2);
    return 2 * (chord(spline, i, k) - chord(spline, i - 1, k)) /
           (interval(spline, i - 1) + interval(spline, i));
}

static bool is_rest(const dn_spline *spline, int i)
{
    bool rests = interval(spline, i) > DN_LOGGED_INTERVAL;
    for (int k = 0; k < DN_SPLINE_VALUES; k++)
        rests &= chord(spline, i, k) == 0;
    return rests;
}

/* Close poses that curve one way at both ends may have a turning point between them. A parabola's is an
 * eighth of its curvature times the interval squared beyond them at most, and twice that is allowed. */
static double allowed_overshoot(const dn_spline *spline, int i, int k)
{
    double length = interval(spline, i), start = curvature(spline, i, k), end = curvature(spline, i + 1, k);
    double before = interval(spline, i - (i > 0)), after = interval(spline, i + (i + 2 < spline->count));
    bool may_turn = dn_max(length, dn_max(before, after)) <= WAYPOINT_INTERVAL && start * end > 0;
    /* A sampled curve bends the same way farther out too, where waypoints turn a corner. */
    if (length > DN_LOGGED_INTERVAL)
        may_turn &= curvature(spline, i - 1, k) * start > 0 && curvature(spline, i + 2, k) * start > 0;
    bool dwell =
        chord(spline, i, k) == 0 && (length > GAP_RATIO * dn_min(before, after) || is_rest(spline, i));
    return OVERSHOOT_TOLERANCE +
           (may_turn && !dwell ? dn_min(fabs(start), fabs(end)) * length * length / 4 : 0);
}

static double value_between(const dn_knot *from, int k, double t)
{
    const dn_knot *to = from + 1;
    return from->values[k] + t * t * (3 - 2 * t) * (to->values[k] - from->values[k]) +
           (to->time - from->time) * t * (1 - t) * ((1 - t) * from->slopes[k] - t * to->slopes[k]);
}

/* Returns how far the path leaves the range between two knots, by evaluating it at the roots of its slope. */
static double overshoot(const dn_spline *spline, int i, int k)
{
    const dn_knot *from = &spline->knots[i], *to = from + 1;
    double start = from->slopes[k], a = 3 * (start + to->slopes[k] - 2 * chord(spline, i, k));
    double b = to->slopes[k] - start - a, discriminant = b * b - 4 * a * start, largest = 0;
    double q = -(b + copysign(sqrt(dn_max(discriminant, 0)), b)) / 2, roots[2] = {q / a, start / q};
    for (int which = 0; which < 2; which++) {
        double value = value_between(from, k, dn_clamp(roots[which], 0, 1));
        largest = dn_max(largest, dn_max(value - dn_max(from->values[k], to->values[k]),
                                         dn_min(from->values[k], to->values[k]) - value));
    }
    return largest;
}

/* Where the spline overshoots, limiting the slopes to three times the secant makes it monotone (Fritsch and
 * Carlson 1980). A smaller slope changes the interval before too, so that one is checked again. */
static void remove_overshoots(const dn_spline *spline, int k)
{
    for (int i = 0; spline->count > 2 && i + 1 < spline->count; i++) {
        for (int back = i; back >= 0 && overshoot(spline, back, k) > allowed_overshoot(spline, back, k);
             back--) {
            double largest = 3 * chord(spline, back, k);
            for (dn_knot *end = &spline->knots[back]; end <= &spline->knots[back + 1]; end++)
                end->slopes[k] = dn_clamp(end->slopes[k], dn_min(largest, 0), dn_max(largest, 0));
        }
    }
}

dn_spline dn_spline_build(dn_context *context, dn_pool *pool, const char *name, const dn_pose_sample *samples,
                          size_t count)
{
    if (count < 1 || count > DN_MAX_SAMPLES || !samples)
        dn_fail(context, DN_INVALID_INPUT, "%s has %zu poses%s; give from 1 to %d", name, count,
                samples ? "" : " and is NULL", DN_MAX_SAMPLES);
    dn_spline spline = {DN_POOL_NEW(context, pool, dn_knot, count), (int)count};
    for (size_t i = 0; i < count; i++) {
        check_sample(context, name, samples, i);
        spline.knots[i].time = samples[i].time - samples[0].time;
        set_values(&spline.knots[i], &samples[i].pose,
                   i > 0 ? turn_of(spline.knots[i - 1].values) : (quat){.w = 1});
    }
    solve_slopes(context, &spline);
    for (int k = 0; k < DN_SPLINE_VALUES; k++)
        remove_overshoots(&spline, k);
    return spline;
}

dn_placement dn_spline_at(const dn_spline *spline, double time)
{
    DN_ASSERT(spline->count > 0);
    int low = 0, high = spline->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(spline->knots[middle].time <= time ? &low : &high) = middle;
    }
    const dn_knot *from = spline->knots + low, *to = from + 1;
    if (high == spline->count || time <= 0)
        return (dn_placement){v3_load(from->values), turn_of(from->values)};
    double t = (time - from->time) / (to->time - from->time), values[DN_SPLINE_VALUES];
    for (int k = 0; k < DN_SPLINE_VALUES; k++)
        values[k] = value_between(from, k, t);
    return (dn_placement){v3_load(values), q_normalize(turn_of(values))};
}
