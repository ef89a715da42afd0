/* Scores replays against their logs, and chooses where each log's motion lies in the scene. */
#include "study/calibrate/score.h"

static double rms_residual(const dn_replay *replay, const dn_signal *signal, const double *predicted,
                           const dn_replay_result *outcome)
{
    double offset = dn_signal_offset(replay, signal, predicted, outcome), squares = 0;
    int count = 0;
    for (int i = signal->first; i < signal->first + signal->count; i++)
        if (!isnan(predicted[i])) {
            squares += pow(predicted[i] - offset - replay->signals.values.items[i], 2);
            count++;
        }
    return count > 0 ? dn_signal_rounded(signal, sqrt(squares / count)) : NAN;
}

static double standard_deviation(const double *values, int count)
{
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++)
        mean += values[i] / count;
    for (int i = 0; i < count; i++)
        squares += pow(values[i] - mean, 2);
    return sqrt(squares / count);
}

dn_score *dn_score_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count,
                        dn_point point)
{
    dn_fit_problem misfit = dn_fit_problem_create(context, model, replays, count);
    dn_trial trials[2] = {dn_trial_create(&misfit), dn_trial_create(&misfit)};
    trials[0].point = point;
    trials[0].may_be_invalid = trials[1].may_be_invalid = false;
    dn_run_trials(&misfit, trials, model->count > 0 ? 2 : 1);
    const dn_trial *fitted = &trials[0], *start = &trials[model->count > 0];
    dn_score *scores = DN_NEW(context, dn_score, count);
    for (int log = 0; log < count; log++) {
        const dn_signals *all = &replays[log].signals;
        dn_score *score = &scores[log];
        *score = (dn_score){.replay = &replays[log],
                            .predicted = fitted->predicted + misfit.first_rows[log],
                            .outcome = fitted->outcomes[log],
                            .start_outcome = start->outcomes[log],
                            .signals = DN_NEW(context, dn_signal_score, all->list.count)};
        for (int i = 0; i < all->list.count; i++) {
            const dn_signal *signal = &all->list.items[i];
            score->signals[i] = (dn_signal_score){
                rms_residual(score->replay, signal, score->predicted, &score->outcome),
                rms_residual(score->replay, signal, start->predicted + misfit.first_rows[log],
                             &score->start_outcome),
                standard_deviation(all->values.items + signal->first, signal->count),
                dn_signal_offset(score->replay, signal, score->predicted, &score->outcome)};
        }
    }
    return scores;
}

bool dn_outcome_agrees(const dn_replay *replay, const dn_replay_result *outcome)
{
    return outcome->was_held && (replay->lost_at == INFINITY) == (outcome->lost_at == INFINITY);
}

static bool takes_hold(dn_context *context, dn_model *model, const dn_replay *replay, bool may_be_invalid)
{
    dn_replay brief = *replay;
    brief.signals = (dn_signals){0};
    brief.ends_once_held = true;
    return dn_model_replay(context, model, &brief, &(dn_trial){.may_be_invalid = may_be_invalid},
                           DN_AS_IN_SCENE, NULL)
        .was_held;
}

/* Compares the signals' changes, which a wrong mass or tare hardly alters. */
static double shape_misfit(dn_context *context, dn_model *model, const dn_replay *replay,
                           dn_replay_result *outcome)
{
    const dn_signals *all = &replay->signals;
    double *misses = DN_NEW(context, double, all->times.count), sum = 0;
    *outcome =
        dn_model_replay(context, model, replay, &(dn_trial){.may_be_invalid = true}, DN_AS_IN_SCENE, misses);
    for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count; signal++) {
        int count = 0;
        for (int i = signal->first;
             i < signal->first + signal->count && !isnan(misses[i]) && all->times.items[i] < outcome->lost_at;
             i++, count++)
            misses[i] -= all->values.items[i];
        sum +=
            count > 0 ? pow(standard_deviation(misses + signal->first, count) / signal->scale, 2) : INFINITY;
    }
    dn_release(context, misses);
    return sum;
}

/* A log that begins held may dip far enough to pick the carton off its table too. */
static bool fits_better_held(dn_context *context, dn_model *model, const dn_replay *replay)
{
    dn_replay held = *replay;
    held.placing = DN_PLACING_HELD;
    dn_replay_result outcome;
    double as_picked = shape_misfit(context, model, replay, &outcome);
    return shape_misfit(context, model, &held, &outcome) < as_picked && outcome.was_held;
}

bool dn_place_replay(dn_context *context, dn_model *model, dn_replay *replay, dn_placing wanted)
{
    if (replay->placing == DN_PLACING_SCENE)
        return !replay->has_outcome || takes_hold(context, model, replay, false);
    dn_beginning beginning = dn_replay_beginning(replay);
    dn_placing first = wanted != DN_PLACING_AUTO     ? wanted
                       : beginning == DN_BEGINS_HELD ? DN_PLACING_HELD
                                                     : DN_PLACING_ABSOLUTE,
               last = wanted != DN_PLACING_AUTO || !replay->rig->carton ? first : DN_PLACING_HELD;
    for (dn_placing placing = first; placing <= last; placing++) {
        replay->placing = placing;
        if (!takes_hold(context, model, replay, placing < last))
            continue;
        if (placing < last && beginning == DN_BEGINNING_UNKNOWN && fits_better_held(context, model, replay))
            replay->placing = DN_PLACING_HELD;
        return true;
    }
    replay->placing = first;
    return !replay->rig->carton;
}

dn_tally dn_tally_scores(const dn_score *scores, int count)
{
    dn_tally tally = {0};
    double squares[DN_SIGNAL_KINDS][2] = {0}, counts[DN_SIGNAL_KINDS] = {0}, kinds = 0;
    for (const dn_score *score = scores; score < scores + count; score++) {
        const dn_replay *replay = score->replay;
        tally.outcomes += replay->has_outcome;
        tally.right += replay->has_outcome && dn_outcome_agrees(replay, &score->outcome);
        tally.right_at_start += replay->has_outcome && dn_outcome_agrees(replay, &score->start_outcome);
        for (int i = 0; i < replay->signals.list.count; i++) {
            const dn_signal *signal = &replay->signals.list.items[i];
            squares[signal->kind][0] += pow(score->signals[i].residual / signal->scale, 2);
            squares[signal->kind][1] += pow(score->signals[i].start_residual / signal->scale, 2);
            counts[signal->kind]++;
        }
    }
    /* A carton that falls is metres from its place, so the pose would hide all else. */
    int last = counts[DN_SIGNAL_FORCE] + counts[DN_SIGNAL_TORQUE] + counts[DN_SIGNAL_MANIFOLD] +
                           counts[DN_SIGNAL_CUP] >
                       0
                   ? DN_SIGNAL_CUP
                   : DN_SIGNAL_ROTATION;
    for (int kind = 0; kind <= last; kind++) {
        if (counts[kind] == 0)
            continue;
        tally.residual += squares[kind][0] / counts[kind];
        tally.start_residual += squares[kind][1] / counts[kind];
        kinds++;
    }
    tally.residual = kinds > 0 ? sqrt(tally.residual / kinds) : NAN;
    tally.start_residual = kinds > 0 ? sqrt(tally.start_residual / kinds) : NAN;
    return tally;
}
