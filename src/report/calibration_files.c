#include "report/calibration_files.h"

#include "formats/text/json_out.h"
#include "formats/text/names.h"
#include "report/calibration.h"
#include "sim/dynamics/parameters.h"

enum {
    CALIBRATION_VERSION = 1,
    DIGITS = 6
};

static double rounded(double value)
{
    if (value == 0 || !isfinite(value) || fabs(value) < 1e-290)
        return value;
    double scale = pow(10, DIGITS - 1 - floor(log10(fabs(value))));
    return round(value * scale) / scale;
}

double dn_fitted_value(const dn_calibration *self, int unknown)
{
    const dn_fit_parameter *own = &self->model->unknowns[unknown];
    double at = self->fit.best.point.at[unknown];
    return at == 0 ? own->start : dn_clamp(rounded(dn_fit_value(own, at)), own->low, own->high);
}

const char *dn_estimate_remark(dn_context *context, const dn_calibration *self, int unknown)
{
    const dn_estimate *estimate = &self->fit.estimates[unknown];
    const char *kept = self->fit.best.point.at[unknown] == 0 ? "the scene keeps its value"
                                                             : "the scene has one value of those that fit";
    if (estimate->identifiability == DN_INSENSITIVE)
        return dn_format(context, "the logs fit as well from about %.3g to %.3g; %s", estimate->interval.low,
                         estimate->interval.high, kept);
    if (estimate->identifiability == DN_CONFOUNDED)
        return dn_format(
            context, "the logs cannot tell it from %s; %s",
            estimate->partner >= 0 ? self->model->unknowns[estimate->partner].name : "the others", kept);
    return estimate->is_at_bound ? "it ended on a bound, so the truth may lie past it; widen the bounds"
                                 : NULL;
}

const char *dn_plot_path(dn_context *context, const dn_calibration *self, int log)
{
    return dn_format(
        context, DN_PLOT_FOLDER "/%02d_%s.svg", log,
        dn_name_as_identifier(context, dn_path_stem(context, self->replays[log].log->name), "log"));
}

static void put_parameter(dn_json_out *json, const dn_calibration *self, int index)
{
    dn_context *context = json->writer->context;
    const dn_fit_parameter *unknown = &self->model->unknowns[index];
    const dn_estimate *estimate = &self->fit.estimates[index];
    bool is_identified = estimate->identifiability == DN_IDENTIFIED;
    double value = dn_fitted_value(self, index),
           interval[2] = {rounded(estimate->interval.low), rounded(estimate->interval.high)};
    dn_json_open(json, dn_escape_string(context, unknown->name), '{');
    dn_json_number(json, "value", is_identified ? value : NAN);
    if (is_identified)
        dn_json_numbers(json, "interval", interval, 2);
    else
        dn_json_string(json, "interval", NULL);
    dn_json_bool(json, "identifiable", is_identified);
    dn_json_string(json, "unit", unknown->unit);
    dn_json_number(json, "start", unknown->start);
    dn_json_numbers(json, "bounds", (double[]){unknown->low, unknown->high}, 2);
    dn_json_bool(json, "at_bound", estimate->is_at_bound);
    dn_json_number(json, "in_scene", unknown->is_delay ? NAN : value);
    if (!is_identified) {
        dn_json_numbers(json, "consistent", interval, 2);
        dn_json_string(json, "trades_off_with",
                       estimate->partner >= 0 ? self->model->unknowns[estimate->partner].name : NULL);
    }
    dn_json_string(json, "remark", dn_estimate_remark(context, self, index));
    dn_json_close(json, '}');
}

static void put_grasp(dn_json_out *json, const char *key, bool is_held, double lost_at)
{
    dn_json_open(json, key, '{');
    dn_json_bool(json, "held", is_held);
    dn_json_number(json, "lost_at", rounded(lost_at));
    dn_json_close(json, '}');
}

static void put_outcome(dn_json_out *json, const dn_score *score)
{
    const dn_replay *replay = score->replay;
    if (!replay->has_outcome) {
        dn_json_string(json, "outcome", NULL);
        return;
    }
    dn_json_open(json, "outcome", '{');
    put_grasp(json, "measured", replay->lost_at == INFINITY, replay->lost_at);
    put_grasp(json, "simulated", score->outcome.was_held && score->outcome.lost_at == INFINITY,
              score->outcome.lost_at);
    dn_json_bool(json, "agrees", dn_outcome_agrees(replay, &score->outcome));
    dn_json_close(json, '}');
}

static void put_log(dn_json_out *json, const dn_calibration *self, int log)
{
    static const char *const placings[] = {NULL, "absolute", "relative", "held", "scene"};
    dn_context *context = json->writer->context;
    const dn_score *score = &self->scores[log];
    const dn_replay *replay = score->replay;
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "file", replay->log->name);
    dn_json_bool(json, "held_out", score->is_held_out);
    dn_json_string(json, "placing", placings[replay->placing]);
    dn_json_string(json, "health", dn_health_state_name(score->outcome.health));
    dn_json_string(json, "plot", dn_plot_path(context, self, log));
    put_outcome(json, score);
    dn_json_open(json, "signals", '{');
    for (int i = 0; i < replay->signals.list.count; i++) {
        const dn_signal *signal = &replay->signals.list.items[i];
        dn_json_open(json, dn_signal_name(context, signal), '{');
        dn_json_string(json, "unit", dn_signal_unit(signal->kind));
        dn_json_number(json, "samples", signal->count);
        dn_json_number(json, "residual", rounded(score->signals[i].residual));
        dn_json_number(json, "residual_at_start", rounded(score->signals[i].start_residual));
        dn_json_number(json, "noise", rounded(signal->noise));
        dn_json_number(json, "spread", rounded(score->signals[i].spread));
        dn_json_close(json, '}');
    }
    dn_json_close(json, '}');
    dn_json_close(json, '}');
}

static void put_tally(dn_json_out *json, const char *key, const dn_score *scores, int count)
{
    dn_tally tally = dn_tally_scores(scores, count);
    dn_json_open(json, key, '{');
    dn_json_number(json, "logs", count);
    dn_json_number(json, "outcomes", tally.outcomes);
    dn_json_number(json, "outcomes_right", tally.right);
    dn_json_number(json, "outcomes_right_at_start", tally.right_at_start);
    dn_json_number(json, "relative_residual", rounded(tally.residual));
    dn_json_number(json, "relative_residual_at_start", rounded(tally.start_residual));
    dn_json_close(json, '}');
}

void dn_put_calibration(dn_writer *out, const dn_calibration *self)
{
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, CALIBRATION_VERSION);
    dn_json_string(&json, "scene", self->path);
    dn_json_strings(&json, "set", self->sets.items, self->sets.count);
    dn_json_number(&json, "confidence", 0.95);
    dn_json_bool(&json, "corrected", self->fit.is_corrected);
    dn_json_open(&json, "parameters", '{');
    dn_texts unidentified = {0};
    for (int i = 0; i < self->model->count; i++) {
        put_parameter(&json, self, i);
        if (self->fit.estimates[i].identifiability != DN_IDENTIFIED)
            DN_PUSH(out->context, unidentified, self->model->unknowns[i].name);
    }
    dn_json_close(&json, '}');
    dn_json_strings(&json, "not_identifiable", unidentified.items, unidentified.count);
    put_tally(&json, "fitted", self->scores, self->fitted_count);
    put_tally(&json, "held_out", self->scores + self->fitted_count, self->log_count - self->fitted_count);
    dn_json_strings(&json, "warnings", self->warnings.items, self->warnings.count);
    dn_json_strings(&json, "notes", self->notes.items, self->notes.count);
    dn_json_number(&json, "replays", self->fit.misfit.runs);
    dn_json_number(&json, "cpu_seconds", rounded(self->cpu_seconds));
    dn_json_number(&json, "wall_seconds", rounded(self->wall_seconds));
    dn_json_open(&json, "logs", '[');
    for (int log = 0; log < self->log_count; log++)
        put_log(&json, self, log);
    dn_json_close(&json, ']');
    dn_json_close(&json, '}');
}
