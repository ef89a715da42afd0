/* Finds confidence intervals with a cluster-robust (sandwich) covariance, and tests identifiability by
 * scanning the cost. Everything is in search coordinates until the estimates are written. */
#include "study/calibrate/intervals.h"

#include "core/math/dense.h"
#include "study/calibrate/levenberg_marquardt.h"

#define BLOCK_TIME 0.25 /* residuals this near in time are taken to share their errors, s */
#define NORMAL_95 1.96
#define ROUGHNESS 0.0004 /* chatter makes the cost uneven by this fraction, so a search ends no nearer */
#define WIDEST 1.1       /* an interval of over a factor of 3 identifies nothing */
#define MODEL_FACTOR 2   /* a finer model is taken to show at least half of this one's error */
#define AS_WELL 0.01     /* a cost within this fraction, plus NORMAL_95 squared, fits as well */
#define MUCH_BETTER 0.05 /* a cost this much lower is another minimum */
#define PARTNER_CORRELATION 0.7 /* the correlation from which another parameter is named */

enum {
    SCAN_STEPS = 3, /* on each side */
    HALVINGS = 3,
    MAX_RESTARTS = 2
};

typedef struct analysis {
    dn_fit *fit;
    int count, data_rows;
    double *jacobian; /* the mean of the forward and the backward Jacobian */
    dn_fit_matrix information, covariance;
    dn_fit_matrix axes;               /* the eigenvectors of its normal matrix */
    double curvatures[DN_MAX_FITTED]; /* the eigenvalues */
    dn_point shift;                   /* to where a finer model would fit */
    dn_range intervals[DN_MAX_FITTED];
} analysis;

static const double *column(const analysis *self, const double *jacobian, int unknown)
{
    return jacobian + (size_t)unknown * (size_t)self->fit->misfit.row_count;
}

static double width(dn_range span)
{
    return span.high - span.low;
}

static dn_range bounds_of(const analysis *self, int unknown)
{
    return dn_fit_range(&self->fit->misfit.model->unknowns[unknown]);
}

/* Returns the matrix with each eigenvalue replaced by a function of it. */
static dn_fit_matrix map_eigenvalues(const dn_fit_matrix *symmetric, int count, double (*map)(double))
{
    double values[DN_MAX_FITTED];
    dn_fit_matrix vectors = dn_fit_matrix_eigen(symmetric, count, values);
    dn_fit_matrix result = {0};
    for (int k = 0; k < count; k++)
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                result.at[i][j] += map(values[k]) * vectors.at[k][i] * vectors.at[k][j];
    return result;
}

static double positive_part(double value)
{
    return dn_max(value, 0);
}

static double reciprocal(double value)
{
    return 1 / dn_max(value, 1e-12);
}

/* A log's outcome is a block of its own, after those of its samples. */
static int block_of(const dn_replay *replay, int sample)
{
    int last = (int)(replay->end / BLOCK_TIME) + 1;
    return sample < replay->signals.times.count
               ? (int)dn_clamp(replay->signals.times.items[sample] / BLOCK_TIME, 0, last)
               : last;
}

/* Estimates the Fisher information from the product of the forward and the backward Jacobian. Chatter, a kink
 * or a curved valley gives each a size of its own, which a square would mistake for information. Such a block
 * takes none from the others. */
static void add_information(analysis *self, int log, const double *backward)
{
    const dn_fit_problem *misfit = &self->fit->misfit;
    const dn_replay *replay = &misfit->replays[log];
    int count = self->count, samples = replay->signals.times.count, blocks = block_of(replay, samples) + 1;
    dn_fit_matrix *normal_matrix = DN_NEW(misfit->context, dn_fit_matrix, blocks);
    for (int sample = 0, row = misfit->first_rows[log]; sample <= samples; sample++, row++) {
        dn_fit_matrix *own = &normal_matrix[block_of(replay, sample)];
        for (int i = 0; i < count * count; i++) {
            double half =
                column(self, self->jacobian, i / count)[row] * column(self, backward, i % count)[row] / 2;
            own->at[i / count][i % count] += half;
            own->at[i % count][i / count] += half;
        }
    }
    for (int block = 0; block < blocks; block++) {
        dn_fit_matrix kept = map_eigenvalues(&normal_matrix[block], count, positive_part);
        for (int i = 0; i < count * count; i++)
            self->information.at[i / count][i % count] += kept.at[i / count][i % count];
    }
    dn_release(misfit->context, normal_matrix);
}

static void find_information(analysis *self)
{
    dn_fit *fit = self->fit;
    size_t cells = (size_t)fit->misfit.row_count * (size_t)self->count;
    double *backward = DN_NEW(fit->misfit.context, double, cells);
    dn_find_jacobian(&fit->misfit, &fit->stencil, &fit->best, fit->residuals, 1, self->jacobian);
    dn_find_jacobian(&fit->misfit, &fit->stencil, &fit->best, fit->residuals, -1, backward);
    self->information = (dn_fit_matrix){0};
    for (int log = 0; log < fit->misfit.replay_count; log++)
        add_information(self, log, backward);
    dn_fit_matrix normal_matrix = self->information;
    for (int i = 0; i < self->count; i++)
        normal_matrix.at[i][i] += pow(width(bounds_of(self, i)), -2);
    self->covariance = map_eigenvalues(&normal_matrix, self->count, reciprocal);
    for (size_t i = 0; i < cells; i++)
        self->jacobian[i] = (self->jacobian[i] + backward[i]) / 2;
    dn_release(fit->misfit.context, backward);
    normal_matrix = dn_normal_matrix(&fit->misfit, self->jacobian, self->jacobian);
    for (int i = 0; i < self->count; i++)
        normal_matrix.at[i][i] += pow(width(bounds_of(self, i)), -2);
    self->axes = dn_fit_matrix_eigen(&normal_matrix, self->count, self->curvatures);
}

/* Returns how far each parameter would move to make up for residuals r, given J^T r. */
static dn_point gauss_newton_step(const analysis *self, const dn_point *pull)
{
    dn_point move = {0};
    for (int k = 0; k < self->count; k++) {
        double along = dn_dot(self->axes.at[k], pull->at, self->count) * reciprocal(self->curvatures[k]);
        for (int i = 0; i < self->count; i++)
            move.at[i] -= dn_clamp(along, -WIDEST, WIDEST) * self->axes.at[k][i];
    }
    return move;
}

/* Adds the squares of the moves that each block of one log's residuals asks for (Liang and Zeger 1986).
 * Returns how many blocks there were. */
static int add_block_variances(const analysis *self, int log, dn_point *variances)
{
    const dn_fit_problem *misfit = &self->fit->misfit;
    const dn_replay *replay = &misfit->replays[log];
    int outcome_block = block_of(replay, replay->signals.times.count), used = 0;
    dn_point *pulls = DN_NEW(misfit->context, dn_point, outcome_block + 1);
    for (int i = 0, row = misfit->first_rows[log]; i <= replay->signals.times.count; i++, row++) {
        for (int k = 0; k < self->count; k++)
            pulls[block_of(replay, i)].at[k] +=
                column(self, self->jacobian, k)[row] * self->fit->residuals[row];
    }
    for (int block = 0; block <= outcome_block; block++) {
        dn_point move = gauss_newton_step(self, &pulls[block]);
        used += dn_dot(move.at, move.at, self->count) > 0;
        for (int k = 0; k < self->count; k++)
            variances->at[k] += move.at[k] * move.at[k];
    }
    dn_release(misfit->context, pulls);
    return used;
}

/* Estimates where a fit with shorter substeps and more modes would end, by one Gauss-Newton step. */
static dn_point model_error(analysis *self)
{
    dn_fit *fit = self->fit;
    dn_trial *finer = &fit->stencil.probes[0];
    finer->point = fit->best.point;
    fit->misfit.fidelity = DN_FINER;
    dn_run_trials(&fit->misfit, finer, 1);
    fit->misfit.fidelity = DN_AS_IN_SCENE;
    dn_residual_derivative(&fit->misfit, &fit->best, fit->residuals, finer, 1, fit->work);
    for (int row = 0; row < self->data_rows; row++)
        fit->work[row] = isnan(fit->work[row]) ? 0 : fit->work[row];
    dn_point pull = {0};
    for (int i = 0; i < self->count; i++)
        pull.at[i] = dn_dot(column(self, self->jacobian, i), fit->work, self->data_rows);
    dn_point shift = gauss_newton_step(self, &pull);
    for (int row = 0; row < self->data_rows; row++) {
        fit->work[row] += fit->residuals[row];
        for (int i = 0; i < self->count; i++)
            fit->work[row] += column(self, self->jacobian, i)[row] * shift.at[i];
    }
    fit->is_corrected = dn_dot(fit->work, fit->work, self->data_rows) + NORMAL_95 * NORMAL_95 <
                        dn_dot(fit->residuals, fit->residuals, self->data_rows);
    return shift;
}

static void find_intervals(analysis *self)
{
    dn_point variances = {0}, shift = self->shift = model_error(self);
    double blocks = 0;
    for (int log = 0; log < self->fit->misfit.replay_count; log++)
        blocks += add_block_variances(self, log, &variances);
    double freedom = dn_max(blocks - self->count, 1),
           student = NORMAL_95 * (1 + 1.2 / freedom + 2 / (freedom * freedom));
    for (int i = 0; i < self->count; i++) {
        double reach = dn_max(
                   student * sqrt(variances.at[i] * blocks / freedom),
                   sqrt((NORMAL_95 * NORMAL_95 + ROUGHNESS * self->fit->cost) * self->covariance.at[i][i])),
               at = self->fit->best.point.at[i];
        self->intervals[i] = (dn_range){at + dn_min(MODEL_FACTOR * shift.at[i], 0) - reach,
                                        at + dn_max(MODEL_FACTOR * shift.at[i], 0) + reach};
    }
}

static bool is_narrow(const analysis *self, int unknown, dn_range interval)
{
    return width(interval) < dn_min(WIDEST, width(bounds_of(self, unknown)) / 2);
}

typedef struct scan {
    dn_fit *fit;
    dn_point lowest;
    double lowest_cost;
} scan;

static bool fits_as_well(scan *self, int unknown, double at)
{
    dn_fit *fit = self->fit;
    dn_trial *probe = &fit->stencil.probes[0];
    probe->point = fit->best.point;
    probe->point.at[unknown] = at;
    dn_run_trials(&fit->misfit, probe, 1);
    double cost = dn_find_residuals(&fit->misfit, probe, fit->work);
    if (cost < self->lowest_cost) {
        self->lowest = probe->point;
        self->lowest_cost = cost;
    }
    return cost <= fit->cost * (1 + AS_WELL) + NORMAL_95 * NORMAL_95;
}

/* Finds how far toward a bound the parameter can go alone, and fit as well. A Jacobian cannot tell that on a
 * plateau. */
static double reach_toward(scan *self, int unknown, double bound)
{
    double from = self->fit->best.point.at[unknown], good = from, bad = bound;
    for (int step = 1; step <= SCAN_STEPS; step++) {
        bad = from + (bound - from) * step / SCAN_STEPS;
        if (!fits_as_well(self, unknown, bad))
            break;
        good = bad;
    }
    for (int i = 0; i < HALVINGS && good != bad; i++)
        *(fits_as_well(self, unknown, (good + bad) / 2) ? &good : &bad) = (good + bad) / 2;
    return bad;
}

static int partner_of(const analysis *self, int unknown)
{
    const dn_fit_matrix *covariance = &self->covariance;
    int partner = -1;
    double closest = PARTNER_CORRELATION;
    for (int i = 0; i < self->count; i++) {
        double correlation =
            fabs(covariance->at[unknown][i]) / sqrt(covariance->at[unknown][unknown] * covariance->at[i][i]);
        if (i != unknown && correlation > closest) {
            partner = i;
            closest = correlation;
        }
    }
    return partner;
}

/* Returns how many parameters their scans alone bracket. */
static int classify(analysis *self, scan *scanner, bool *is_bracketed)
{
    int bracketed = 0;
    for (int i = 0; i < self->count; i++) {
        dn_estimate *estimate = &self->fit->estimates[i];
        *estimate = (dn_estimate){.partner = -1};
        is_bracketed[i] = false;
        dn_range bounds = bounds_of(self, i);
        double at = self->fit->best.point.at[i];
        estimate->is_at_bound = dn_min(at - bounds.low, bounds.high - at) < self->fit->stencil.lengths.low;
        if (is_narrow(self, i, self->intervals[i]))
            continue;
        dn_range alone = {reach_toward(scanner, i, bounds.low), reach_toward(scanner, i, bounds.high)};
        estimate->is_at_bound = estimate->is_at_bound && is_narrow(self, i, alone) && partner_of(self, i) < 0;
        if (estimate->is_at_bound)
            continue;
        bool is_flat = NORMAL_95 * 2 > sqrt(self->information.at[i][i]) * width(alone),
             is_closed = alone.low > bounds.low && alone.high < bounds.high && is_narrow(self, i, alone);
        estimate->partner = is_flat ? -1 : partner_of(self, i);
        estimate->identifiability = estimate->partner < 0 ? DN_INSENSITIVE : DN_CONFOUNDED;
        is_bracketed[i] = is_flat && is_closed;
        bracketed += is_bracketed[i];
        self->intervals[i] = is_flat ? alone
                                     : (dn_range){dn_min(alone.low, self->intervals[i].low),
                                                  dn_max(alone.high, self->intervals[i].high)};
    }
    return bracketed;
}

/* A parameter that the logs say nothing of returns to the scene's value, as long as they fit as well. */
static void restore_insensitive(dn_fit *fit)
{
    scan scanner = {.fit = fit};
    for (int i = 0; i < fit->misfit.model->count; i++)
        if (fit->estimates[i].identifiability != DN_IDENTIFIED && fits_as_well(&scanner, i, 0))
            fit->best.point.at[i] = 0;
}

void dn_fit_find_intervals(dn_fit *fit)
{
    const dn_model *model = fit->misfit.model;
    analysis self = {
        .fit = fit,
        .count = model->count,
        .data_rows = fit->misfit.row_count - model->count,
        .jacobian = DN_NEW(fit->misfit.context, double, (size_t)fit->misfit.row_count *(size_t)model->count)};
    bool is_bracketed[DN_MAX_FITTED] = {0};
    int bracketed = 0;
    for (int restart = 0;; restart++) {
        find_information(&self);
        find_intervals(&self);
        scan scanner = {.fit = fit, .lowest_cost = fit->cost};
        bracketed = classify(&self, &scanner, is_bracketed);
        if (restart == MAX_RESTARTS || scanner.lowest_cost > fit->cost * (1 - MUCH_BETTER) - 1)
            break;
        dn_fit_refine(fit, scanner.lowest);
    }
    for (int i = 0; i < model->count; i++) {
        const dn_fit_parameter *unknown = &model->unknowns[i];
        dn_estimate *estimate = &fit->estimates[i];
        /* Two parameters that are each bracketed while the other is fixed may yet move together. */
        if (is_bracketed[i])
            estimate->identifiability = bracketed == 1 ? DN_IDENTIFIED : DN_CONFOUNDED;
        estimate->interval = (dn_range){dn_fit_value(unknown, self.intervals[i].low),
                                        dn_fit_value(unknown, self.intervals[i].high)};
    }
    restore_insensitive(fit);
    for (int i = 0; i < model->count && fit->is_corrected; i++)
        if (fit->estimates[i].identifiability == DN_IDENTIFIED && !fit->estimates[i].is_at_bound &&
            !is_bracketed[i])
            fit->best.point.at[i] += self.shift.at[i];
}
