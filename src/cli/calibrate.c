#include "cli/calibrate.h"

#include "cli/console.h"
#include "formats/text/names.h"
#include "jobs/calibrate.h"
#include "report/calibration.h"
#include "report/calibration_files.h"

#include <limits.h>
#include <stdio.h>

enum {
    FIT,
    HOLD_OUT,
    COLUMN,
    SENSOR,
    ATMOSPHERE,
    GRIPPER,
    CARTON
};

enum {
    MAX_LINES = 12 /* of one kind; the rest are in the file */
};

typedef struct audience {
    const common_options *common;
    const char *title;
} audience;

static void print_parameter(dn_context *context, FILE *out, const dn_calibration *self, int index)
{
    const dn_fit_parameter *unknown = &self->model.unknowns[index];
    const dn_estimate *estimate = &self->fit.estimates[index];
    if (estimate->identifiability == DN_IDENTIFIED)
        fprintf(out, "  %-30s %.4g%s%s (95%%: %.4g to %.4g), from %.4g\n", unknown->name,
                dn_fitted_value(self, index), unknown->unit ? " " : "", unknown->unit ? unknown->unit : "",
                estimate->interval.low, estimate->interval.high, unknown->start);
    else
        fprintf(out, "  %-30s not identifiable: %s\n", unknown->name,
                dn_estimate_remark(context, self, index));
}

static const char *grasp_story(dn_context *context, double lost_at)
{
    return lost_at == INFINITY ? "held"
           : isnan(lost_at)    ? "lost"
                               : dn_format(context, "lost at %.4g s", lost_at);
}

/* The worst residual of each kind. */
static void print_log(dn_context *context, FILE *out, const dn_score *score)
{
    const dn_replay *replay = score->replay;
    fprintf(out, "    %s:", dn_name_as_label(context, replay->log->name));
    const char *separator = " residual";
    for (dn_signal_kind kind = 0; kind < DN_SIGNAL_KINDS; kind++) {
        int worst = -1;
        for (int i = 0; i < replay->signals.list.count; i++)
            if (replay->signals.list.items[i].kind == kind &&
                (worst < 0 || score->signals[i].residual > score->signals[worst].residual))
                worst = i;
        if (worst < 0)
            continue;
        fprintf(out, "%s %s %.*g %s", separator, dn_signal_name(context, &replay->signals.list.items[worst]),
                score->signals[worst].residual < 1000 ? 3 : 5, score->signals[worst].residual,
                dn_signal_unit(kind));
        separator = ",";
    }
    if (replay->has_outcome)
        fprintf(out, "%s %s, and %s when simulated", replay->signals.list.count > 0 ? ";" : "",
                grasp_story(context, replay->lost_at),
                score->outcome.was_held ? grasp_story(context, score->outcome.lost_at) : "never held");
    fprintf(out, "\n");
}

static void print_logs(dn_context *context, FILE *out, const char *title, const dn_score *scores, int count)
{
    if (count == 0)
        return;
    dn_tally tally = dn_tally_scores(scores, count);
    fprintf(out, "  %d log%s %s", count, count == 1 ? "" : "s", title);
    if (!isnan(tally.residual))
        fprintf(out, "; the residual is %.2g%% of the signals, from %.3g%%", 100 * tally.residual,
                100 * tally.start_residual);
    if (tally.outcomes > 0)
        fprintf(out, "; held or lost is right in %d of %d, from %d", tally.right, tally.outcomes,
                tally.right_at_start);
    fprintf(out, "\n");
    for (int i = 0; i < count && i < MAX_LINES; i++)
        print_log(context, out, &scores[i]);
    if (count > MAX_LINES)
        fprintf(out, "    %d more are in " DN_CALIBRATION_FILE "\n", count - MAX_LINES);
}

static void print_remarks(dn_context *context, const console *screen, const char *kind, dn_texts remarks)
{
    for (int i = 0; i < remarks.count && i < MAX_LINES; i++)
        print_problem(screen, NULL, dn_format(context, "%s: %s", kind, remarks.items[i]));
    if (remarks.count > MAX_LINES)
        print_problem(
            screen, NULL,
            dn_format(context, "%d more %ss are in " DN_CALIBRATION_FILE, remarks.count - MAX_LINES, kind));
}

static void print_calibration(dn_context *context, const dn_calibration *self)
{
    const audience *told = self->user;
    const console *screen = told->common->screen;
    erase_progress(screen);
    if (told->common->json) {
        dn_writer text = dn_writer_in_memory(context);
        dn_put_calibration(&text, self);
        fputs(dn_writer_text(&text), screen->out);
    } else if (!told->common->quiet) {
        fprintf(screen->out, "%s: %d replays in %.3g s\n", told->title,
                self->fit.misfit.runs + self->log_count, self->wall_seconds);
        for (int i = 0; i < self->model.count; i++)
            print_parameter(context, screen->out, self, i);
        print_logs(context, screen->out, self->model.count > 0 ? "fitted" : "scored", self->scores,
                   self->fitted_count);
        print_logs(context, screen->out, "held out", self->scores + self->fitted_count,
                   self->log_count - self->fitted_count);
        fprintf(screen->out,
                "  wrote " DN_PAGE_FILE ", " DN_FITTED_SCENE_FILE ", " DN_CALIBRATION_FILE
                " and " DN_PLOT_FOLDER "/ in %s\n",
                dn_name_as_line(context, self->output.folder));
    }
    if (told->common->quiet)
        return;
    fflush(screen->out);
    print_remarks(context, screen, "note", self->notes);
    print_remarks(context, screen, "warning", self->warnings);
}

static const char *last_word(const invocation *call, int flag)
{
    const dn_texts *words = &call->words[flag];
    return words->count > 0 ? words->items[words->count - 1] : NULL;
}

static exit_status run_calibrate(dn_context *context, const invocation *call)
{
    if (!call->output_folder)
        dn_fail(context, DN_INVALID_INPUT, "calibrate needs a folder to write in; add -o DIR");
    const char *path = call->operands.items[0];
    console *screen = call->common.screen;
    audience told = {&call->common, dn_name_as_label(context, dn_path_stem(context, path))};
    dn_calibration *self = DN_NEW(context, dn_calibration, 1);
    *self = (dn_calibration){
        .file = {.json = dn_json_file_or_text(path, call->scene), .run = &self->run},
        .output = {.folder = call->output_folder, .command = "calibrate", .force = call->common.force},
        .run = watched_run(told.title, told.common),
        .sets = call->sets,
        .logs = {call->operands.items + 1, call->operands.count - 1, 0},
        .held_out = call->words[HOLD_OUT],
        .fits = call->words[FIT],
        .hints = {.gripper = last_word(call, GRIPPER),
                  .carton = last_word(call, CARTON),
                  .columns = call->words[COLUMN],
                  .sensor = last_word(call, SENSOR),
                  .atmosphere = last_word(call, ATMOSPHERE)},
        .finish = print_calibration,
        .user = &told};
    dn_table_set_defaults(calibrate_command.own_table, &self->options);
    dn_table_apply(calibrate_command.own_table, &call->own_settings, 0, &self->options);
    dn_error error;
    dn_status status = dn_calibrate_files(self, &error);
    erase_progress(screen);
    if (status != DN_OK)
        print_failure(screen, NULL, &error);
    return status == DN_OK ? EXIT_DONE : EXIT_BAD_INPUT;
}

const command calibrate_command = {
    .name = "calibrate",
    .operands = "SCENE LOG... -o DIR",
    .summary = "Fit a scene's parameters to logs of a real gripper",
    .details =
        "Replays each log's tool motion, and fits to its wrench, pressures, carton pose and loss of grip.\n"
        "Writes the fitted scene.json, calibration.json and a plot of each log. A trace.csv is a log.",
    .min_operands = 2,
    .max_operands = INT_MAX,
    .output_help = "Where to write",
    .takes_sets = true,
    .own_table = {dn_calibration_rows, DN_CALIBRATION_ROW_COUNT},
    .word_flags =
        {[FIT] = {"--fit", "NAMES", "What to fit, as in tool.friction,box.contents.mass=1..5; or none"},
         [HOLD_OUT] = {"--hold-out", "FILE", "A log, or a quoted pattern of them, to score but not fit"},
         [COLUMN] = {"--column", "CHANNEL=HEADING", "Which column holds a channel, as in 'fz=Force Z[lbf]'"},
         [SENSOR] = {"--sensor", "X,Y,Z[,R,P,Y]", "The force sensor's pose in the tool's frame"},
         [ATMOSPHERE] = {"--atmosphere", "PRESSURE", "For absolute pressures, as in 1013hPa"},
         [GRIPPER] = {"--gripper", "NAME", "The one in the logs, if the scene has several"},
         [CARTON] = {"--carton", "NAME", "The same for the carton"}},
    .run = run_calibrate,
};
