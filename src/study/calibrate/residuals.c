/* Runs the replays, and turns their errors into weighted, robust residuals. */
#include "study/calibrate/residuals.h"

/* A signal is allowed these errors besides its noise, as fractions of its scale. Both are guesses. */
#define LOOSE_ERROR 0.03
#define MIN_ERROR 0.005

#define OUTLIER 3         /* standard deviations, past which a residual grows as a logarithm */
#define WORST 60          /* standard deviations; what was not simulated counts as this */
#define LOSS_ERROR 0.1    /* the error in the time of a loss, s: about a cycle of a chirp */
#define WRONG_OUTCOME 3   /* standard deviations, besides how late or early it is */
#define BEFORE_A_LOSS 0.1 /* a simulated grasp that fails is too sensitive for this long, s */
#define NONLINEARITY_DECAY                                                                                   \
    0.1             /* an oscillation is linear twice a cycle, so its nonlinearity fades over this, s */
#define SLIDING 0.5 /* before a loss, the carton may have moved far for this long, s */
#define OUTCOME_FRACTION                                                                                     \
    0.001                 /* with loose weights, an outcome counts as this fraction of its log's samples */
#define BOUND_PENALTY 100 /* the slope of the residual outside the bounds */

static double coordinate_scale(const dn_fit_parameter *unknown)
{
    return unknown->low > 0 ? dn_min(log(unknown->high / unknown->low), 1)
                            : (unknown->high - unknown->low) / 2;
}

double dn_fit_coordinate(const dn_fit_parameter *unknown, double value)
{
    return (unknown->low > 0 ? log(value / unknown->start) : value - unknown->start) /
           coordinate_scale(unknown);
}

double dn_fit_value(const dn_fit_parameter *unknown, double coordinate)
{
    double scaled = coordinate * coordinate_scale(unknown);
    return dn_clamp(unknown->low > 0 ? unknown->start * exp(scaled) : unknown->start + scaled, unknown->low,
                    unknown->high);
}

dn_replay_result dn_model_replay(dn_context *context, dn_model *model, const dn_replay *replay,
                                 const dn_trial *trial, dn_fidelity fidelity, double *predicted)
{
    double values[DN_MAX_FITTED], delay = model->delay;
    for (int i = 0; i < model->count; i++) {
        values[i] = dn_fit_value(&model->unknowns[i], trial->point.at[i]);
        delay = model->unknowns[i].is_delay ? values[i] : delay;
    }
    dn_stage *stage = &model->live[dn_worker_index(context)];
    dn_error error;
    dn_status status = model->stage(context, values, replay, fidelity, stage, model->user, &error);
    if (status == DN_INVALID_INPUT && trial->may_be_invalid) {
        for (int i = 0; i < replay->signals.times.count; i++)
            predicted[i] = NAN;
        return (dn_replay_result){.lost_at = INFINITY, .health = DN_HEALTH_INVALID};
    }
    if (status != DN_OK)
        dn_fail(context, status, "%s: %s", replay->log->name, error.message);
    dn_replay_result outcome = dn_replay_run(context, replay, stage, delay, trial->watcher, predicted);
    dn_world_destroy(stage->world);
    stage->world = NULL;
    return outcome;
}

void dn_model_close(dn_model *model)
{
    for (int i = 0; i < DN_MAX_THREADS; i++) {
        dn_world_destroy(model->live[i].world);
        model->live[i].world = NULL;
    }
}

/* The cups share their errors, so together they count as one signal. */
static double allowed_error(const dn_signals *signals, const dn_signal *signal, double fraction)
{
    int alike = 0;
    for (int i = 0; i < signals->list.count; i++)
        alike += signals->list.items[i].kind == DN_SIGNAL_CUP;
    return fraction * signal->scale * (signal->kind == DN_SIGNAL_CUP ? sqrt(alike) : 1);
}

static void weigh(dn_fit_problem *misfit, int log, const dn_signal *signal, double deviation, double until)
{
    const double *times = misfit->replays[log].signals.times.items;
    for (int i = signal->first; i < signal->first + signal->count; i++)
        misfit->weights[misfit->first_rows[log] + i] = times[i] <= until ? 1 / deviation : 0;
}

dn_fit_problem dn_fit_problem_create(dn_context *context, dn_model *model, const dn_replay *replays,
                                     int count)
{
    dn_fit_problem misfit = {
        context, model, replays, count, .first_rows = DN_NEW(context, int, count + 1), .guard = SLIDING};
    for (int log = 0; log < count; log++)
        misfit.first_rows[log + 1] = misfit.first_rows[log] + replays[log].signals.times.count + 1;
    misfit.row_count = misfit.first_rows[count] + model->count;
    misfit.weights = DN_NEW(context, double, misfit.row_count);
    for (int log = 0; log < count; log++) {
        const dn_signals *all = &replays[log].signals;
        for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count; signal++)
            weigh(&misfit, log, signal, hypot(signal->noise, allowed_error(all, signal, LOOSE_ERROR)),
                  isnan(replays[log].lost_at) ? INFINITY : replays[log].lost_at - SLIDING);
        misfit.weights[misfit.first_rows[log + 1] - 1] = sqrt(1 + OUTCOME_FRACTION * all->times.count);
    }
    return misfit;
}

dn_trial dn_trial_create(const dn_fit_problem *misfit)
{
    return (dn_trial){.may_be_invalid = true,
                      .predicted = DN_NEW(misfit->context, double, misfit->row_count),
                      .outcomes = DN_NEW(misfit->context, dn_replay_result, misfit->replay_count)};
}

void dn_trial_release(const dn_fit_problem *misfit, dn_trial *trial)
{
    dn_release(misfit->context, trial->predicted);
    dn_release(misfit->context, trial->outcomes);
}

typedef struct batch {
    const dn_fit_problem *misfit;
    dn_trial *trials;
} batch;

static void run_one(dn_context *context, int index, void *argument)
{
    const batch *all = argument;
    const dn_fit_problem *misfit = all->misfit;
    dn_trial *trial = &all->trials[index / misfit->replay_count];
    int log = index % misfit->replay_count;
    trial->outcomes[log] = dn_model_replay(context, misfit->model, &misfit->replays[log], trial,
                                           misfit->fidelity, trial->predicted + misfit->first_rows[log]);
}

void dn_run_trials(dn_fit_problem *misfit, dn_trial *trials, int count)
{
    dn_parallel_for(misfit->context, count * misfit->replay_count, run_one, &(batch){misfit, trials});
    misfit->runs += count * misfit->replay_count;
}

/* Markers are never exactly at the carton's centre, and a force sensor drifts. The bias is found in the first
 * third, since a slip that one replay has and the next has not would shift every row. */
double dn_signal_offset(const dn_replay *replay, const dn_signal *signal, const double *predicted,
                        const dn_replay_result *outcome)
{
    if (signal->kind < DN_SIGNAL_TRANSLATION && !(replay->rig->tare && signal->kind <= DN_SIGNAL_TORQUE))
        return 0;
    double sum = 0;
    int count = 0;
    for (int i = signal->first; i < signal->first + (signal->count + 2) / 3; i++)
        if (!isnan(predicted[i]) &&
            (count == 0 || replay->signals.times.items[i] <= outcome->lost_at - SLIDING)) {
            sum += predicted[i] - replay->signals.values.items[i];
            count++;
        }
    return count > 0 ? sum / count : 0;
}

void dn_reweight_residuals(dn_fit_problem *misfit, const dn_trial *trial)
{
    for (int log = 0; log < misfit->replay_count; log++) {
        const dn_replay *replay = &misfit->replays[log];
        const dn_signals *all = &replay->signals;
        const double *predicted = trial->predicted + misfit->first_rows[log];
        double *misses = DN_NEW(misfit->context, double, all->times.count),
               until = fmin(trial->outcomes[log].lost_at, replay->lost_at) - BEFORE_A_LOSS;
        for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count;
             signal++) {
            double offset = dn_signal_offset(replay, signal, predicted, &trial->outcomes[log]);
            int count = 0;
            for (int i = signal->first; i < signal->first + signal->count; i++)
                if (!isnan(predicted[i]) && all->times.items[i] <= until)
                    misses[count++] = predicted[i] - offset - all->values.items[i];
            weigh(misfit, log, signal,
                  hypot(dn_robust_deviation(misses, count), allowed_error(all, signal, MIN_ERROR)), until);
        }
        dn_release(misfit->context, misses);
        misfit->weights[misfit->first_rows[log + 1] - 1] = 1;
    }
    misfit->guard = BEFORE_A_LOSS;
}

void dn_measure_nonlinearity(const dn_fit_problem *misfit, const dn_trial *middle, const dn_trial sides[2],
                             double *nonlinearity)
{
    for (int row = 0; row < misfit->row_count; row++)
        nonlinearity[row] = fmax(nonlinearity[row], fabs(sides[0].predicted[row] + sides[1].predicted[row] -
                                                         2 * middle->predicted[row]));
}

void dn_downweight_nonlinear(dn_fit_problem *misfit, const double *nonlinearity)
{
    for (int log = 0; log < misfit->replay_count; log++) {
        const dn_signals *all = &misfit->replays[log].signals;
        const double *times = all->times.items, *own = nonlinearity + misfit->first_rows[log];
        double *weights = misfit->weights + misfit->first_rows[log];
        for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count;
             signal++) {
            double bend = 0;
            for (int i = signal->first; i < signal->first + signal->count; i++) {
                bend = dn_max(own[i], i > signal->first
                                          ? bend * exp((times[i - 1] - times[i]) / NONLINEARITY_DECAY)
                                          : 0);
                weights[i] /= hypot(1, weights[i] * bend);
            }
        }
    }
}

static double robust_residual(double residual)
{
    return OUTLIER * asinh((isnan(residual) ? WORST : dn_clamp(residual, -WORST, WORST)) / OUTLIER);
}

/* A grasp that holds when it should not is the nearer to right the more its seal has suffered. */
static double outcome_residual(const dn_replay *replay, const dn_replay_result *outcome)
{
    bool is_lost = isfinite(outcome->lost_at);
    if (!replay->has_outcome)
        return 0;
    if (!outcome->was_held || (outcome->health == DN_HEALTH_INVALID && !is_lost))
        return -WORST;
    if (replay->lost_at == INFINITY)
        return is_lost ? (outcome->lost_at - replay->end) / LOSS_ERROR - WRONG_OUTCOME : 0;
    if (is_lost)
        return isnan(replay->lost_at) ? 0 : (outcome->lost_at - replay->lost_at) / LOSS_ERROR;
    return (isnan(replay->lost_at) ? WRONG_OUTCOME : dn_max(replay->end - replay->lost_at, 0) / LOSS_ERROR) +
           2 * WRONG_OUTCOME * outcome->least_seal;
}

static void fill_residuals(const dn_fit_problem *misfit, const dn_trial *trial, int log, double *residuals)
{
    const dn_replay *replay = &misfit->replays[log];
    const dn_signals *all = &replay->signals;
    const double *predicted = trial->predicted + misfit->first_rows[log],
                 *weights = misfit->weights + misfit->first_rows[log];
    for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count; signal++) {
        double offset = dn_signal_offset(replay, signal, predicted, &trial->outcomes[log]);
        for (int i = signal->first; i < signal->first + signal->count; i++)
            residuals[i] = weights[i] > 0
                               ? robust_residual(weights[i] * (predicted[i] - offset - all->values.items[i]))
                               : 0;
    }
    residuals[all->times.count] =
        weights[all->times.count] * robust_residual(outcome_residual(replay, &trial->outcomes[log]));
}

double dn_find_residuals(const dn_fit_problem *misfit, const dn_trial *trial, double *residuals)
{
    for (int log = 0; log < misfit->replay_count; log++)
        fill_residuals(misfit, trial, log, residuals + misfit->first_rows[log]);
    int first = misfit->first_rows[misfit->replay_count];
    for (int i = 0; i < misfit->model->count; i++) {
        dn_range bounds = dn_fit_range(&misfit->model->unknowns[i]);
        double at = trial->point.at[i];
        residuals[first + i] =
            at / (bounds.high - bounds.low) + BOUND_PENALTY * (at - dn_clamp(at, bounds.low, bounds.high));
    }
    double squares = 0;
    for (int row = 0; row < misfit->row_count; row++)
        squares += residuals[row] * residuals[row];
    return squares;
}

void dn_residual_derivative(const dn_fit_problem *misfit, const dn_trial *from, const double *from_residuals,
                            const dn_trial *to, double distance, double *slope)
{
    dn_find_residuals(misfit, to, slope);
    for (int row = 0; row < misfit->row_count; row++)
        slope[row] = (slope[row] - from_residuals[row]) / distance;
    for (int log = 0; log < misfit->replay_count; log++) {
        const dn_signals *all = &misfit->replays[log].signals;
        double until = dn_min(from->outcomes[log].lost_at, to->outcomes[log].lost_at) - misfit->guard;
        for (int i = 0, row = misfit->first_rows[log]; i < all->times.count; i++, row++)
            if (all->times.items[i] > until || isnan(from->predicted[row] + to->predicted[row]))
                slope[row] = NAN;
    }
}
