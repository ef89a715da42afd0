/* Multistart Levenberg-Marquardt: a search with loose weights, and then a refinement with the errors that the
 * fit has shown. */
#include "study/calibrate/fit.h"

#include "study/calibrate/intervals.h"
#include "study/calibrate/levenberg_marquardt.h"

/* These are the step lengths of the finite differences. Long ones see past stick-slip chatter, and past
 * outcomes that change by whole cycles. */
#define LOOSE_DIFFERENCES ((dn_range){0.03, 0.15})
#define CLOSE_DIFFERENCES ((dn_range){0.01, 0.08})
#define OUTCOME_DIFFERENCES ((dn_range){0.06, 0.2})

#define FLAT 0.1             /* a parameter is flat if a unit of it adds under this fraction to the cost */
#define LOOSE_TOLERANCE 0.03 /* on a step, in coordinates */
#define NEAR_START 1.1       /* where no bounds are given, other starts lie within a factor of 3 */

enum {
    TRIES_A_START = 5,
    TRIES_WITHOUT_SIGNALS = 24
};

/* Sets the free parameters from the R low-discrepancy sequence (Roberts 2018), which is even at any count. */
static dn_point quasirandom_point(const dn_model *model, dn_point point, const bool *is_free, int index)
{
    double root = 2, stride = 1, dimensions = 0;
    for (int i = 0; i < model->count; i++)
        dimensions += is_free[i];
    for (int i = 0; i < 30; i++)
        root = pow(1 + root, 1 / (dimensions + 1));
    for (int i = 0; i < model->count && index > 0; i++) {
        if (!is_free[i])
            continue;
        dn_range span = dn_fit_range(&model->unknowns[i]);
        if (!model->unknowns[i].has_given_bounds)
            span = (dn_range){dn_max(span.low, -NEAR_START), dn_min(span.high, NEAR_START)};
        stride /= root;
        point.at[i] = span.low + (span.high - span.low) * fmod(0.5 + index * stride, 1);
    }
    return point;
}

/* Returns the lowest in cost of `count` points of the sequence, from `first`. Point 0 is `base` itself. */
static dn_point try_points(dn_fit *fit, dn_point base, const bool *is_free, int first, int count)
{
    const dn_model *model = fit->misfit.model;
    dn_point cheapest = base;
    double min_cost = INFINITY;
    for (int done = 0; done < count; done += model->count) {
        int some = (int)dn_min(model->count, count - done);
        for (int i = 0; i < some; i++)
            fit->stencil.probes[i].point = quasirandom_point(model, base, is_free, first + done + i);
        dn_run_trials(&fit->misfit, fit->stencil.probes, some);
        for (int i = 0; i < some; i++) {
            double cost = dn_find_residuals(&fit->misfit, &fit->stencil.probes[i], fit->work);
            if (cost < min_cost) {
                cheapest = fit->stencil.probes[i].point;
                min_cost = cost;
            }
        }
    }
    return cheapest;
}

/* Friction has no gradient until something slips. So if a run has left parameters on such a plateau, the next
 * start varies only those. Otherwise it varies all. */
static dn_point multistart(dn_fit *fit, int tries)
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
        dn_lm_run one = {.fit = fit,
                         .tolerance = LOOSE_TOLERANCE,
                         .min_gain = DN_LM_LOOSE_GAIN,
                         .known = start > 0 ? &best : NULL,
                         .known_cost = best_cost};
        dn_stencil_reset(&fit->stencil, count);
        dn_lm_minimize(&one, try_points(fit, best, is_free, start * tries, tries));
        bool is_better = fit->cost < best_cost;
        for (int i = 0; i < count; i++)
            is_flat[i] = is_better && one.normal_matrix.at[i][i] < FLAT * fit->cost + 1;
        if (is_better) {
            best = fit->best.point;
            best_cost = fit->cost;
        }
    }
    return best;
}

dn_fit dn_fit_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count, int starts)
{
    dn_fit fit = {.misfit = dn_fit_problem_create(context, model, replays, count), .starts = starts};
    fit.best = dn_trial_create(&fit.misfit);
    bool has_signals = fit.misfit.first_rows[count] > count;
    fit.stencil.lengths = has_signals ? LOOSE_DIFFERENCES : OUTCOME_DIFFERENCES;
    fit.residuals = DN_NEW(context, double, fit.misfit.row_count);
    fit.work = DN_NEW(context, double, fit.misfit.row_count);
    fit.stencil.probes = DN_NEW(context, dn_trial, model->count);
    for (int i = 0; i < model->count; i++)
        fit.stencil.probes[i] = dn_trial_create(&fit.misfit);
    fit.misfit.fidelity = has_signals ? DN_COARSER : DN_AS_IN_SCENE;
    fit.best.point = multistart(&fit, has_signals ? TRIES_A_START : TRIES_WITHOUT_SIGNALS);
    fit.misfit.fidelity = DN_AS_IN_SCENE;
    fit.stencil.lengths = has_signals ? CLOSE_DIFFERENCES : OUTCOME_DIFFERENCES;
    dn_progress(context, "refining", 0.65);
    dn_fit_refine(&fit, fit.best.point);
    dn_progress(context, "finding intervals", 0.8);
    dn_fit_find_intervals(&fit);
    return fit;
}
