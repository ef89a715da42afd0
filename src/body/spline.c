#include "body/spline.h"

#include "body/parameters.h"

#define GAP_RATIO 4
#define SHORTEST_INTERVAL 1e-9 /* s */
#define LONGEST_RECORDING 1e9  /* s */

static void check_sample(dn_context *context, const char *name, const dn_pose_sample *samples, size_t i)
{
    const dn_pose *pose = &samples[i].pose;
    double time = samples[i].time - samples[0].time;
    if (!(time <= LONGEST_RECORDING) ||
        (i > 0 && !(time - (samples[i - 1].time - samples[0].time) >= SHORTEST_INTERVAL)))
        dn_fail(context, DN_INVALID_INPUT,
                "%s[%zu].time is %.15g; it must be later than the one before, and within %g s of the first",
                name, i, samples[i].time, LONGEST_RECORDING);
    for (int k = 0; k < 3; k++)
        if (!(fabs(pose->position[k]) <= DN_FARTHEST_PLACE))
            dn_fail(context, DN_INVALID_INPUT, "%s[%zu].pose.position holds %g; it must be from %g to %g m",
                    name, i, pose->position[k], -DN_FARTHEST_PLACE, DN_FARTHEST_PLACE);
    double length = hypot(pose->orientation[0], v3_length(v3_load(pose->orientation + 1)));
    if (!(fabs(length - 1) <= 0.1))
        dn_fail(context, DN_INVALID_INPUT,
                "%s[%zu].pose.orientation has a length of %g; it must be a unit quaternion", name, i, length);
}

static quat turn_of(const double *values)
{
    return (quat){values[3], v3_load(values + 4)};
}

/* Of a quaternion's two signs, it takes the one nearer to the knot before. */
static void set_values(dn_knot *knot, const dn_pose *pose, quat before)
{
    quat turn = dn_placement_of_pose(pose).turn;
    double sign = copysign(1, turn.w * before.w + v3_dot(turn.v, before.v));
    v3_store(knot->values, v3_load(pose->position));
    knot->values[3] = sign * turn.w;
    v3_store(knot->values + 4, v3_scale(turn.v, sign));
}

/* The one after knot `i`. There is no end to those outside the spline. */
static double interval(const dn_spline *spline, int i)
{
    return i >= 0 && i + 1 < spline->count ? spline->knots[i + 1].time - spline->knots[i].time : INFINITY;
}

/* before * s[i - 1] + own * s[i] + after * s[i + 1] = chords * (before * d[i - 1] + after * d[i]),
 * for slopes s and chords' slopes d. */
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

dn_spline dn_spline_build(dn_context *context, dn_pool *pool, const char *name, const dn_pose_sample *samples,
                          size_t count)
{
    if (count < 1 || count > DN_MOST_SAMPLES || !samples)
        dn_fail(context, DN_INVALID_INPUT, "%s has %zu poses%s; give from 1 to %d", name, count,
                samples ? "" : " and is NULL", DN_MOST_SAMPLES);
    dn_spline spline = {DN_POOL_NEW(context, pool, dn_knot, count), (int)count};
    for (size_t i = 0; i < count; i++) {
        check_sample(context, name, samples, i);
        spline.knots[i].time = samples[i].time - samples[0].time;
        set_values(&spline.knots[i], &samples[i].pose,
                   i > 0 ? turn_of(spline.knots[i - 1].values) : (quat){.w = 1});
    }
    solve_slopes(context, &spline);
    return spline;
}

dn_placement dn_spline_at(const dn_spline *spline, double time)
{
    int low = 0, high = spline->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(spline->knots[middle].time <= time ? &low : &high) = middle;
    }
    const dn_knot *from = spline->knots + low, *to = from + 1;
    if (high == spline->count || time <= 0)
        return (dn_placement){v3_load(from->values), turn_of(from->values)};
    double length = to->time - from->time, t = (time - from->time) / length, values[DN_SPLINE_VALUES];
    for (int k = 0; k < DN_SPLINE_VALUES; k++)
        values[k] = from->values[k] + t * t * (3 - 2 * t) * (to->values[k] - from->values[k]) +
                    length * t * (1 - t) * ((1 - t) * from->slopes[k] - t * to->slopes[k]);
    return (dn_placement){v3_load(values), q_unit(turn_of(values))};
}
