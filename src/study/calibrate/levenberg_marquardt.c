/* Levenberg-Marquardt by MINPACK's lmder, with its own stopping rules and iterative reweighting. */
#include "study/calibrate/levenberg_marquardt.h"

#include "core/base/assert.h"

#include <cminpack.h>
#include <string.h>

#define CLOSE_TOLERANCE 0.005
#define CLOSE_GAIN 0.0001
#define CURVATURE_STEP 0.06 /* a prediction should be linear over this step */
#define GAIN_RATIO 1.4
#define SAME_LOSS 0.06 /* s */
#define FIRST_STEP 1.5
#define SAME_MINIMUM 0.2 /* two runs this near are taken to end alike */

enum {
    MAX_ROUNDS = 3,
    MAX_STEPS = 30,
    MAX_DOUBLINGS = 3,
    STOP = -1
};

static double max_norm_distance(const dn_point *a, const dn_point *b, int count)
{
    double distance = 0;
    for (int i = 0; i < count; i++)
        distance = dn_max(distance, fabs(a->at[i] - b->at[i]));
    return distance;
}

/* Returns the fall in cost. If that is over 0, the point becomes the best. */
static double try_point(dn_lm_run *self, dn_point point, double *residuals)
{
    dn_fit *fit = self->fit;
    self->trial.point = point;
    dn_run_trials(&fit->misfit, &self->trial, 1);
    double cost = dn_find_residuals(&fit->misfit, &self->trial, residuals), gain = fit->cost - cost;
    if (gain > 0) {
        dn_trial spare = fit->best;
        fit->best = self->trial;
        self->trial = spare;
        fit->cost = cost;
        memcpy(fit->residuals, residuals, (size_t)fit->misfit.row_count * sizeof *residuals);
    }
    return gain;
}

/* Ringing that changes phase makes the Jacobian large, and so the steps short. A step that gains much more
 * than predicted is doubled for as long as that pays. Returns the extra gain. */
static double extrapolate_step(dn_lm_run *self, const dn_point *from, double gain, double *residuals)
{
    int count = self->fit->misfit.model->count;
    const dn_point *to = &self->fit->best.point;
    double predicted_gain = 0, more = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count; k++)
            predicted_gain +=
                (to->at[i] - from->at[i]) * self->normal_matrix.at[i][k] * (to->at[k] - from->at[k]);
    for (int doubling = 0; gain > GAIN_RATIO * predicted_gain && doubling < MAX_DOUBLINGS; doubling++) {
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

static bool have_losses_moved(const dn_lm_run *self)
{
    const dn_fit_problem *misfit = &self->fit->misfit;
    for (int log = 0; self->lost_at && log < misfit->replay_count; log++) {
        double now = self->fit->best.outcomes[log].lost_at, then = self->lost_at[log];
        if (misfit->replays[log].signals.times.count > 0 && now != then && fabs(now - then) > SAME_LOSS)
            return true;
    }
    return false;
}

/* MINPACK's own tests are relative to the coordinates, which are 0 at the start, so these replace them. */
static int evaluate(dn_lm_run *self, const double *at, double *residuals)
{
    dn_fit *fit = self->fit;
    int count = fit->misfit.model->count;
    dn_point from = fit->best.point, to = {0};
    memcpy(to.at, at, (size_t)count * sizeof *at);
    bool is_first = self->calls++ == 0;
    if (!is_first && (max_norm_distance(&from, &to, count) < self->tolerance || ++self->steps > MAX_STEPS))
        return STOP;
    double gain = is_first ? 0 : try_point(self, to, residuals),
           more = gain > 0 ? extrapolate_step(self, &from, gain, residuals) : 0;
    if (gain < 0)
        return 0;
    memcpy(residuals, fit->residuals, (size_t)fit->misfit.row_count * sizeof *residuals);
    gain += more;
    bool has_joined = self->known && max_norm_distance(self->known, &fit->best.point, count) < SAME_MINIMUM,
         /* Another step like this one would not catch up with the other run. */
        is_hopeless = self->known && fit->cost * fit->cost > self->known_cost * (fit->cost + gain);
    if (has_joined || (!is_first && (is_hopeless || gain < self->min_gain * fit->cost)))
        return STOP;
    if (gain < DN_LM_LOOSE_GAIN * fit->cost && have_losses_moved(self))
        return STOP;
    self->resumes = more > 0;
    return self->resumes ? STOP : 0;
}

static int minpack_call(void *argument, int rows, int count, const double *at, double *residuals,
                        double *jacobian, int stride, int wanted)
{
    (void)rows;
    (void)stride;
    dn_lm_run *self = argument;
    if (wanted == 1)
        return evaluate(self, at, residuals);
    dn_fit *fit = self->fit;
    dn_find_jacobian(&fit->misfit, &fit->stencil, &fit->best, fit->residuals, 1, jacobian);
    self->normal_matrix = dn_normal_matrix(&fit->misfit, jacobian, jacobian);
    dn_stencil_adapt(&fit->stencil, &self->normal_matrix, count, fit->cost);
    return 0;
}

/* MINPACK holds nothing of its own, so a cancellation may unwind through it. */
void dn_lm_minimize(dn_lm_run *self, dn_point point)
{
    dn_fit *fit = self->fit;
    dn_context *context = fit->misfit.context;
    int rows = fit->misfit.row_count, count = fit->misfit.model->count, evaluations, jacobian_count,
        pivots[DN_MAX_FITTED];
    DN_ASSERT(count <= DN_MAX_FITTED);
    double scales[DN_MAX_FITTED], work[4][DN_MAX_FITTED];
    double *residuals = DN_NEW(context, double, rows),
           *jacobian = DN_NEW(context, double, (size_t)rows *(size_t)count);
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
        lmder(minpack_call, self, rows, count, point.at, residuals, jacobian, rows, 0, 0, 0, MAX_STEPS,
              scales, 2, factor, 0, &evaluations, &jacobian_count, pivots, work[0], work[1], work[2], work[3],
              fit->work);
    } while (self->resumes);
    dn_release(context, residuals);
    dn_release(context, jacobian);
    dn_trial_release(&fit->misfit, &self->trial);
}

static void reweight(dn_fit *fit)
{
    dn_fit_problem *misfit = &fit->misfit;
    dn_trial sides[2] = {dn_trial_create(misfit), dn_trial_create(misfit)};
    dn_reweight_residuals(misfit, &fit->best);
    memset(fit->work, 0, (size_t)misfit->row_count * sizeof *fit->work);
    for (int i = 0;
         i < misfit->model->count && misfit->row_count > misfit->replay_count + misfit->model->count; i++) {
        dn_range bounds = dn_fit_range(&misfit->model->unknowns[i]);
        double at = fit->best.point.at[i],
               step = dn_min(CURVATURE_STEP, dn_min(at - bounds.low, bounds.high - at));
        if (step <= 0)
            continue;
        sides[0].point = sides[1].point = fit->best.point;
        sides[0].point.at[i] -= step;
        sides[1].point.at[i] += step;
        dn_run_trials(misfit, sides, 2);
        dn_measure_nonlinearity(misfit, &fit->best, sides, fit->work);
    }
    dn_downweight_nonlinear(misfit, fit->work);
    dn_trial_release(misfit, &sides[0]);
    dn_trial_release(misfit, &sides[1]);
}

void dn_fit_refine(dn_fit *fit, dn_point from)
{
    int count = fit->misfit.model->count;
    fit->best.point = from;
    dn_run_trials(&fit->misfit, &fit->best, 1);
    dn_stencil_reset(&fit->stencil, count);
    for (int i = 0; i < count; i++)
        fit->stencil.steps[i] = sqrt(fit->stencil.lengths.low * fit->stencil.lengths.high);
    /* The weights are stale once the grasps fail at other times than they did where they were found. */
    double *lost_at = DN_NEW(fit->misfit.context, double, fit->misfit.replay_count);
    bool is_stale = true;
    for (int round = 0; round < MAX_ROUNDS && is_stale; round++) {
        reweight(fit);
        dn_lm_run one = {.fit = fit, .tolerance = CLOSE_TOLERANCE, .min_gain = CLOSE_GAIN};
        for (int log = 0; log < fit->misfit.replay_count; log++)
            lost_at[log] = fit->best.outcomes[log].lost_at;
        one.lost_at = round + 1 < MAX_ROUNDS ? lost_at : NULL;
        dn_lm_minimize(&one, fit->best.point);
        is_stale = have_losses_moved(&one);
    }
    for (int i = 0; i < fit->misfit.model->count; i++) {
        dn_range bounds = dn_fit_range(&fit->misfit.model->unknowns[i]);
        fit->best.point.at[i] = dn_clamp(fit->best.point.at[i], bounds.low, bounds.high);
    }
    fit->cost = dn_find_residuals(&fit->misfit, &fit->best, fit->residuals);
}
