/* Levenberg and Marquardt's method from several starts, first with loose weights and then with the errors that
 * the fit has shown. */
#include "study/fit.h"

#include <cminpack.h>
#include <string.h>

#define SMOOTH_DIFFERENCE 0.02
#define COARSE_DIFFERENCE 0.1 /* for outcomes alone, which change by whole cycles */
#define LOOSE_TOLERANCE 0.03  /* on a step, in coordinates */
#define CLOSE_TOLERANCE 0.003
#define SAME_PLACE 0.2 /* two descents this near are taken to end alike */
#define NEAR_START 1.1 /* where no bounds are given, other starts lie within a factor of 3 */

enum {
    TRIES_A_START = 3,
    TRIES_WITHOUT_SIGNALS = 12,
    MOST_EVALUATIONS = 20,
    STOP = -1
};

typedef struct descent {
    dn_fit *fit;
    dn_trial trial;
    double tolerance;
    bool has_best;
    const dn_point *known; /* where another descent has ended, or NULL */
    double known_cost;
    bool has_joined;
    int slope_count;
} descent;

void dn_fit_slopes(dn_fit *fit, double step, double *slopes)
{
    const dn_model *model = fit->misfit.model;
    for (int i = 0; i < model->count; i++) {
        dn_span bounds = dn_unknown_span(&model->unknowns[i]);
        double from = fit->best.point.at[i], to = from + step;
        bool crosses = (to > bounds.high && from <= bounds.high) || (to < bounds.low && from >= bounds.low);
        fit->probes[i].point = fit->best.point;
        fit->probes[i].point.at[i] = crosses ? from - step : to;
    }
    dn_misfit_run(&fit->misfit, fit->probes, model->count);
    for (int i = 0; i < model->count; i++)
        dn_misfit_slope(&fit->misfit, &fit->best, fit->residuals, &fit->probes[i],
                        fit->probes[i].point.at[i] - fit->best.point.at[i],
                        slopes + (size_t)i * (size_t)fit->misfit.row_count);
}

static double farthest(const dn_point *a, const dn_point *b, int count)
{
    double distance = 0;
    for (int i = 0; i < count; i++)
        distance = dn_max(distance, fabs(a->at[i] - b->at[i]));
    return distance;
}

/* MINPACK's own tests are relative to the coordinates, which are 0 at the start, so these replace them. */
static int evaluate(descent *self, const double *at, double *residuals)
{
    dn_fit *fit = self->fit;
    int count = fit->misfit.model->count;
    memcpy(self->trial.point.at, at, (size_t)count * sizeof *at);
    double moved = farthest(&self->trial.point, &fit->best.point, count);
    if (self->has_best && moved < self->tolerance)
        return STOP;
    dn_misfit_run(&fit->misfit, &self->trial, 1);
    double cost = dn_misfit_residuals(&fit->misfit, &self->trial, residuals), gain = fit->cost - cost;
    if (self->has_best && gain <= 0)
        return 0;
    dn_trial spare = fit->best;
    fit->best = self->trial, self->trial = spare;
    fit->cost = cost;
    memcpy(fit->residuals, residuals, (size_t)fit->misfit.row_count * sizeof *residuals);
    bool is_first = !self->has_best;
    self->has_best = true;
    self->has_joined = self->known && farthest(self->known, &fit->best.point, count) < SAME_PLACE;
    /* At this rate it would not catch up with the other within a few more steps. */
    bool is_hopeless = self->known && !is_first && cost - 4 * gain > self->known_cost;
    return self->has_joined || is_hopeless || (!is_first && gain < self->tolerance * self->tolerance * cost)
               ? STOP
               : 0;
}

static int minpack_call(void *argument, int rows, int count, const double *at, double *residuals,
                        double *slopes, int stride, int wanted)
{
    (void)rows, (void)count, (void)stride;
    descent *self = argument;
    if (wanted == 1)
        return evaluate(self, at, residuals);
    /* Alternate signs, so that a kink does not push the same way each time. */
    dn_fit_slopes(self->fit, self->fit->difference * (self->slope_count++ % 2 ? -1 : 1), slopes);
    return 0;
}

/* MINPACK holds nothing of its own, so a cancellation may unwind through it. */
static void descend(descent *self, dn_point point)
{
    dn_fit *fit = self->fit;
    dn_context *context = fit->misfit.context;
    int rows = fit->misfit.row_count, count = fit->misfit.model->count, evaluations, slope_count,
        pivots[DN_MOST_FITTED];
    double scales[DN_MOST_FITTED], work[4][DN_MOST_FITTED], length = 0;
    double *residuals = DN_NEW(context, double, rows),
           *slopes = DN_NEW(context, double, (size_t)rows * (size_t)count);
    for (int i = 0; i < count; i++)
        scales[i] = 1, length = hypot(length, point.at[i]);
    self->trial = dn_trial_create(&fit->misfit);
    /* The first step is at most this factor times the point's length, or the factor itself from 0. */
    double factor = length > 0 ? 1 / length : 1;
    lmder(minpack_call, self, rows, count, point.at, residuals, slopes, rows, 0, 0, 0, MOST_EVALUATIONS, scales,
          2, factor, 0, &evaluations, &slope_count, pivots, work[0], work[1], work[2], work[3], fit->work);
    dn_release(context, residuals);
    dn_release(context, slopes);
    dn_trial_release(&fit->misfit, &self->trial);
}

void dn_fit_descend(dn_fit *fit, dn_point from)
{
    descend(&(descent){.fit = fit, .tolerance = CLOSE_TOLERANCE}, from);
}

/* The R sequence (Roberts 2018), which spreads evenly at any count. The first point is the start. */
static dn_point spread_point(const dn_model *model, int index)
{
    double root = 2, stride = 1;
    for (int i = 0; i < 30; i++)
        root = pow(1 + root, 1.0 / (model->count + 1));
    dn_point point = {0};
    for (int i = 0; i < model->count && index > 0; i++) {
        dn_span span = dn_unknown_span(&model->unknowns[i]);
        if (!model->unknowns[i].has_given_bounds)
            span = (dn_span){dn_max(span.low, -NEAR_START), dn_min(span.high, NEAR_START)};
        stride /= root;
        point.at[i] = span.low + (span.high - span.low) * fmod(0.5 + index * stride, 1);
    }
    return point;
}

static double *try_points(dn_fit *fit, int count)
{
    const dn_model *model = fit->misfit.model;
    double *costs = DN_NEW(fit->misfit.context, double, count);
    for (int done = 0; done < count; done += model->count) {
        dn_progress(fit->misfit.context, "trying starts", 0.15 * done / count);
        int some = (int)dn_min(model->count, count - done);
        for (int i = 0; i < some; i++)
            fit->probes[i].point = spread_point(model, done + i);
        dn_misfit_run(&fit->misfit, fit->probes, some);
        for (int i = 0; i < some; i++)
            costs[done + i] = dn_misfit_residuals(&fit->misfit, &fit->probes[i], fit->work);
    }
    return costs;
}

static dn_point search(dn_fit *fit, int tries)
{
    double *costs = try_points(fit, tries), best_cost = INFINITY;
    dn_point best = {0};
    for (int start = 0; start < fit->starts; start++) {
        dn_progress(fit->misfit.context, "fitting", 0.15 + 0.5 * start / fit->starts);
        int cheapest = 0;
        for (int i = 1; i < tries; i++)
            cheapest = costs[i] < costs[cheapest] ? i : cheapest;
        costs[cheapest] = INFINITY;
        descent one = {
            .fit = fit, .tolerance = LOOSE_TOLERANCE, .known = start > 0 ? &best : NULL, .known_cost = best_cost};
        descend(&one, spread_point(fit->misfit.model, cheapest));
        if (fit->cost < best_cost)
            best = fit->best.point, best_cost = fit->cost;
    }
    return best;
}

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts)
{
    dn_fit fit = {.misfit = dn_misfit_create(context, model, replays, count), .starts = starts};
    fit.best = dn_trial_create(&fit.misfit);
    bool has_signals = fit.misfit.first_rows[count] > count;
    fit.difference = has_signals ? SMOOTH_DIFFERENCE : COARSE_DIFFERENCE;
    fit.residuals = DN_NEW(context, double, fit.misfit.row_count);
    fit.work = DN_NEW(context, double, fit.misfit.row_count);
    fit.probes = DN_NEW(context, dn_trial, model->count);
    for (int i = 0; i < model->count; i++)
        fit.probes[i] = dn_trial_create(&fit.misfit);
    fit.best.point = search(&fit, starts * (has_signals ? TRIES_A_START : TRIES_WITHOUT_SIGNALS));
    dn_misfit_run(&fit.misfit, &fit.best, 1);
    dn_progress(context, "refining", 0.65);
    dn_misfit_reweigh(&fit.misfit, &fit.best);
    dn_fit_descend(&fit, fit.best.point);
    dn_progress(context, "finding intervals", 0.8);
    dn_fit_judge(&fit);
    return fit;
}
