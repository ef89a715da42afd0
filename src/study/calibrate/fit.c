/* Levenberg and Marquardt's method from several starts, first with loose weights and then with the errors
 * that the fit has shown. */
#include "study/calibrate/fit.h"

#include <cminpack.h>
#include <string.h>

/* The lengths of finite differences. Wide ones see past the chatter of slipping, and past outcomes that
 * change by whole cycles. */
#define LOOSE_DIFFERENCES ((dn_range){0.03, 0.15})
#define CLOSE_DIFFERENCES ((dn_range){0.01, 0.08})
#define OUTCOME_DIFFERENCES ((dn_range){0.06, 0.2})

#define FLAT 0.1             /* a unit of an unknown that adds under this share to the cost */
#define LOOSE_TOLERANCE 0.03 /* on a step, in coordinates */
#define CLOSE_TOLERANCE 0.005
#define LOOSE_GAIN 0.01 /* on what a step gains, as a share of the cost */
#define CLOSE_GAIN 0.0001
#define BEND_STEP 0.06 /* over which a sample should change evenly */
#define OVER_PROMISE 1.4
#define SAME_LOSS 0.06 /* s */
#define FIRST_STEP 1.5
#define SAME_PLACE 0.2 /* two descents this near are taken to end alike */
#define NEAR_START 1.1 /* where no bounds are given, other starts lie within a factor of 3 */

enum {
    TRIES_A_START = 5,
    TRIES_WITHOUT_SIGNALS = 24,
    MAX_ROUNDS = 3,
    MAX_STEPS = 30,
    MAX_DOUBLINGS = 3,
    STOP = -1
};

typedef struct descent {
    dn_fit *fit;
    dn_trial trial;
    double tolerance, least_gain;
    const dn_point *known; /* where another descent has ended, or NULL */
    double known_cost;
    const double *lost_at; /* of each replay, when the weights were found; or NULL */
    int calls, steps;
    bool resumes;       /* from a stretched step, of which MINPACK knows nothing */
    dn_square products; /* of the last slopes */
} descent;

static double farthest(const dn_point *a, const dn_point *b, int count)
{
    double distance = 0;
    for (int i = 0; i < count; i++)
        distance = dn_max(distance, fabs(a->at[i] - b->at[i]));
    return distance;
}

/* Returns what it gained: the point becomes the best if that is over 0. */
static double try_point(descent *self, dn_point point, double *residuals)
{
    dn_fit *fit = self->fit;
    self->trial.point = point;
    dn_misfit_run(&fit->misfit, &self->trial, 1);
    double cost = dn_misfit_residuals(&fit->misfit, &self->trial, residuals), gain = fit->cost - cost;
    if (gain > 0) {
        dn_trial spare = fit->best;
        fit->best = self->trial;
        self->trial = spare;
        fit->cost = cost;
        memcpy(fit->residuals, residuals, (size_t)fit->misfit.row_count * sizeof *residuals);
    }
    return gain;
}

/* Ringing that changes phase makes slopes steep, and so steps short. One that gains much more than its slopes
 * promised is doubled for as long as that pays. Returns what that gained. */
static double stretch_step(descent *self, const dn_point *from, double gain, double *residuals)
{
    int count = self->fit->misfit.model->count;
    const dn_point *to = &self->fit->best.point;
    double promised = 0, more = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count; k++)
            promised += (to->at[i] - from->at[i]) * self->products.at[i][k] * (to->at[k] - from->at[k]);
    for (int doubling = 0; gain > OVER_PROMISE * promised && doubling < MAX_DOUBLINGS; doubling++) {
        dn_point further = *to;
        for (int i = 0; i < count; i++)
            further.at[i] += to->at[i] - from->at[i];
        double extra = try_point(self, further, residuals);
        if (extra <= 0)
            break;
        more += extra;
    }
    return more;
}

static bool have_losses_moved(const descent *self)
{
    const dn_misfit *misfit = &self->fit->misfit;
    for (int log = 0; self->lost_at && log < misfit->replay_count; log++) {
        double now = self->fit->best.outcomes[log].lost_at, then = self->lost_at[log];
        if (misfit->replays[log].signals.times.count > 0 && now != then && fabs(now - then) > SAME_LOSS)
            return true;
    }
    return false;
}

/* MINPACK's own tests are relative to the coordinates, which are 0 at the start, so these replace them. */
static int evaluate(descent *self, const double *at, double *residuals)
{
    dn_fit *fit = self->fit;
    int count = fit->misfit.model->count;
    dn_point from = fit->best.point, to = {0};
    memcpy(to.at, at, (size_t)count * sizeof *at);
    bool is_first = self->calls++ == 0;
    if (!is_first && (farthest(&from, &to, count) < self->tolerance || ++self->steps > MAX_STEPS))
        return STOP;
    double gain = is_first ? 0 : try_point(self, to, residuals),
           more = gain > 0 ? stretch_step(self, &from, gain, residuals) : 0;
    if (gain < 0)
        return 0;
    memcpy(residuals, fit->residuals, (size_t)fit->misfit.row_count * sizeof *residuals);
    gain += more;
    bool has_joined = self->known && farthest(self->known, &fit->best.point, count) < SAME_PLACE,
         /* Another step like this one would not catch up with the other descent. */
        is_hopeless = self->known && fit->cost * fit->cost > self->known_cost * (fit->cost + gain);
    if (has_joined || (!is_first && (is_hopeless || gain < self->least_gain * fit->cost)))
        return STOP;
    if (gain < LOOSE_GAIN * fit->cost && have_losses_moved(self))
        return STOP;
    self->resumes = more > 0;
    return self->resumes ? STOP : 0;
}

static int minpack_call(void *argument, int rows, int count, const double *at, double *residuals,
                        double *slopes, int stride, int wanted)
{
    (void)rows;
    (void)stride;
    descent *self = argument;
    if (wanted == 1)
        return evaluate(self, at, residuals);
    dn_fit *fit = self->fit;
    dn_find_slopes(&fit->misfit, &fit->stencil, &fit->best, fit->residuals, 1, slopes);
    self->products = dn_slope_products(&fit->misfit, slopes, slopes);
    dn_stencil_adapt(&fit->stencil, &self->products, count, fit->cost);
    return 0;
}

/* MINPACK holds nothing of its own, so a cancellation may unwind through it. */
static void descend(descent *self, dn_point point)
{
    dn_fit *fit = self->fit;
    dn_context *context = fit->misfit.context;
    int rows = fit->misfit.row_count, count = fit->misfit.model->count, evaluations, slope_count,
        pivots[DN_MAX_FITTED];
    double scales[DN_MAX_FITTED], work[4][DN_MAX_FITTED];
    double *residuals = DN_NEW(context, double, rows),
           *slopes = DN_NEW(context, double, (size_t)rows *(size_t)count);
    self->trial = dn_trial_create(&fit->misfit);
    fit->cost = INFINITY;
    try_point(self, point, residuals);
    do {
        point = fit->best.point;
        double length = 0;
        for (int i = 0; i < count; i++) {
            scales[i] = 1;
            length = hypot(length, point.at[i]);
        }
        /* The first step is at most this factor times the point's length, or the factor itself from 0. */
        double factor = FIRST_STEP / (length > 0 ? length : 1);
        self->calls = 0;
        self->resumes = false;
        lmder(minpack_call, self, rows, count, point.at, residuals, slopes, rows, 0, 0, 0, MAX_STEPS, scales,
              2, factor, 0, &evaluations, &slope_count, pivots, work[0], work[1], work[2], work[3],
              fit->work);
    } while (self->resumes);
    dn_release(context, residuals);
    dn_release(context, slopes);
    dn_trial_release(&fit->misfit, &self->trial);
}

static void weigh_closely(dn_fit *fit)
{
    dn_misfit *misfit = &fit->misfit;
    dn_trial sides[2] = {dn_trial_create(misfit), dn_trial_create(misfit)};
    dn_misfit_reweigh(misfit, &fit->best);
    memset(fit->work, 0, (size_t)misfit->row_count * sizeof *fit->work);
    for (int i = 0;
         i < misfit->model->count && misfit->row_count > misfit->replay_count + misfit->model->count; i++) {
        dn_range bounds = dn_unknown_range(&misfit->model->unknowns[i]);
        double at = fit->best.point.at[i],
               step = dn_min(BEND_STEP, dn_min(at - bounds.low, bounds.high - at));
        if (step <= 0)
            continue;
        sides[0].point = sides[1].point = fit->best.point;
        sides[0].point.at[i] -= step;
        sides[1].point.at[i] += step;
        dn_misfit_run(misfit, sides, 2);
        dn_misfit_add_bends(misfit, &fit->best, sides, fit->work);
    }
    dn_misfit_temper(misfit, fit->work);
    dn_trial_release(misfit, &sides[0]);
    dn_trial_release(misfit, &sides[1]);
}

void dn_fit_refine(dn_fit *fit, dn_point from)
{
    int count = fit->misfit.model->count;
    fit->best.point = from;
    dn_misfit_run(&fit->misfit, &fit->best, 1);
    dn_stencil_reset(&fit->stencil, count);
    for (int i = 0; i < count; i++)
        fit->stencil.steps[i] = sqrt(fit->stencil.lengths.low * fit->stencil.lengths.high);
    /* The weights are stale once the grasps fail at other times than they did where they were found. */
    double *lost_at = DN_NEW(fit->misfit.context, double, fit->misfit.replay_count);
    bool is_stale = true;
    for (int round = 0; round < MAX_ROUNDS && is_stale; round++) {
        weigh_closely(fit);
        descent one = {.fit = fit, .tolerance = CLOSE_TOLERANCE, .least_gain = CLOSE_GAIN};
        for (int log = 0; log < fit->misfit.replay_count; log++)
            lost_at[log] = fit->best.outcomes[log].lost_at;
        one.lost_at = round + 1 < MAX_ROUNDS ? lost_at : NULL;
        descend(&one, fit->best.point);
        is_stale = have_losses_moved(&one);
    }
    for (int i = 0; i < fit->misfit.model->count; i++) {
        dn_range bounds = dn_unknown_range(&fit->misfit.model->unknowns[i]);
        fit->best.point.at[i] = dn_clamp(fit->best.point.at[i], bounds.low, bounds.high);
    }
    fit->cost = dn_misfit_residuals(&fit->misfit, &fit->best, fit->residuals);
}

/* The R sequence (Roberts 2018), which spreads evenly at any count, over the free unknowns. */
static dn_point spread_point(const dn_model *model, dn_point point, const bool *is_free, int index)
{
    double root = 2, stride = 1, dimensions = 0;
    for (int i = 0; i < model->count; i++)
        dimensions += is_free[i];
    for (int i = 0; i < 30; i++)
        root = pow(1 + root, 1 / (dimensions + 1));
    for (int i = 0; i < model->count && index > 0; i++) {
        if (!is_free[i])
            continue;
        dn_range span = dn_unknown_range(&model->unknowns[i]);
        if (!model->unknowns[i].has_given_bounds)
            span = (dn_range){dn_max(span.low, -NEAR_START), dn_min(span.high, NEAR_START)};
        stride /= root;
        point.at[i] = span.low + (span.high - span.low) * fmod(0.5 + index * stride, 1);
    }
    return point;
}

/* The cheapest of the sequence's points from `first`. Point 0 is `base` itself. */
static dn_point try_points(dn_fit *fit, dn_point base, const bool *is_free, int first, int count)
{
    const dn_model *model = fit->misfit.model;
    dn_point cheapest = base;
    double least = INFINITY;
    for (int done = 0; done < count; done += model->count) {
        int some = (int)dn_min(model->count, count - done);
        for (int i = 0; i < some; i++)
            fit->stencil.probes[i].point = spread_point(model, base, is_free, first + done + i);
        dn_misfit_run(&fit->misfit, fit->stencil.probes, some);
        for (int i = 0; i < some; i++) {
            double cost = dn_misfit_residuals(&fit->misfit, &fit->stencil.probes[i], fit->work);
            if (cost < least) {
                cheapest = fit->stencil.probes[i].point;
                least = cost;
            }
        }
    }
    return cheapest;
}

/* Friction has no slope until something slips. So where a descent has left unknowns on such a plateau, the
 * next start varies only those, and else all of them. */
static dn_point search(dn_fit *fit, int tries)
{
    int count = fit->misfit.model->count;
    double best_cost = INFINITY;
    dn_point best = {0};
    bool is_flat[DN_MAX_FITTED] = {0};
    for (int start = 0; start < fit->starts; start++) {
        dn_progress(fit->misfit.context, "fitting", 0.65 * start / fit->starts);
        bool is_free[DN_MAX_FITTED] = {0}, has_plateau = false;
        for (int i = 0; i < count; i++)
            has_plateau = has_plateau || is_flat[i];
        for (int i = 0; i < count; i++)
            is_free[i] = is_flat[i] || !has_plateau;
        descent one = {.fit = fit,
                       .tolerance = LOOSE_TOLERANCE,
                       .least_gain = LOOSE_GAIN,
                       .known = start > 0 ? &best : NULL,
                       .known_cost = best_cost};
        dn_stencil_reset(&fit->stencil, count);
        descend(&one, try_points(fit, best, is_free, start * tries, tries));
        bool is_better = fit->cost < best_cost;
        for (int i = 0; i < count; i++)
            is_flat[i] = is_better && one.products.at[i][i] < FLAT * fit->cost + 1;
        if (is_better) {
            best = fit->best.point;
            best_cost = fit->cost;
        }
    }
    return best;
}

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts)
{
    dn_fit fit = {.misfit = dn_misfit_create(context, model, replays, count), .starts = starts};
    fit.best = dn_trial_create(&fit.misfit);
    bool has_signals = fit.misfit.first_rows[count] > count;
    fit.stencil.lengths = has_signals ? LOOSE_DIFFERENCES : OUTCOME_DIFFERENCES;
    fit.residuals = DN_NEW(context, double, fit.misfit.row_count);
    fit.work = DN_NEW(context, double, fit.misfit.row_count);
    fit.stencil.probes = DN_NEW(context, dn_trial, model->count);
    for (int i = 0; i < model->count; i++)
        fit.stencil.probes[i] = dn_trial_create(&fit.misfit);
    fit.misfit.fidelity = has_signals ? DN_COARSER : DN_AS_IN_SCENE;
    fit.best.point = search(&fit, has_signals ? TRIES_A_START : TRIES_WITHOUT_SIGNALS);
    fit.misfit.fidelity = DN_AS_IN_SCENE;
    fit.stencil.lengths = has_signals ? CLOSE_DIFFERENCES : OUTCOME_DIFFERENCES;
    dn_progress(context, "refining", 0.65);
    dn_fit_refine(&fit, fit.best.point);
    dn_progress(context, "finding intervals", 0.8);
    dn_fit_judge(&fit);
    return fit;
}
