#include "cli/main/print_calibration.h"

#include "formats/output/seal.h"
#include "formats/text/names.h"
#include "report/calibration_files.h"

#include <stdio.h>

enum {
    MAX_LINES = 12 /* of one kind; the rest are in the file */
};

static void print_parameter(dn_context *context, const dn_calibration *self, int index)
{
    const dn_fit_parameter *unknown = &self->model->unknowns[index];
    const dn_estimate *estimate = &self->fit.estimates[index];
    if (estimate->identifiability == DN_IDENTIFIED)
        printf("  %-30s %.4g%s%s (95%%: %.4g to %.4g), from %.4g\n", unknown->name,
               dn_fitted_value(self, index), unknown->unit ? " " : "", unknown->unit ? unknown->unit : "",
               estimate->interval.low, estimate->interval.high, unknown->start);
    else
        printf("  %-30s not identifiable: %s\n", unknown->name, dn_estimate_remark(context, self, index));
}

static const char *grasp_story(dn_context *context, double lost_at)
{
    return lost_at == INFINITY ? "held"
           : isnan(lost_at)    ? "lost"
                               : dn_format(context, "lost at %.4g s", lost_at);
}

/* The worst residual of each kind. */
static void print_log(dn_context *context, const dn_score *score)
{
    const dn_replay *replay = score->replay;
    printf("    %s:", dn_name_as_label(context, replay->log->name));
    const char *separator = " residual";
    for (dn_signal_kind kind = 0; kind < DN_SIGNAL_KINDS; kind++) {
        int worst = -1;
        for (int i = 0; i < replay->signals.list.count; i++)
            if (replay->signals.list.items[i].kind == kind &&
                (worst < 0 || score->signals[i].residual > score->signals[worst].residual))
                worst = i;
        if (worst < 0)
            continue;
        printf("%s %s %.*g %s", separator, dn_signal_name(context, &replay->signals.list.items[worst]),
               score->signals[worst].residual < 1000 ? 3 : 5, score->signals[worst].residual,
               dn_signal_unit(kind));
        separator = ",";
    }
    if (replay->has_outcome)
        printf("%s %s, and %s when simulated", replay->signals.list.count > 0 ? ";" : "",
               grasp_story(context, replay->lost_at),
               score->outcome.was_held ? grasp_story(context, score->outcome.lost_at) : "never held");
    printf("\n");
}

static void print_logs(dn_context *context, const char *title, const dn_score *scores, int count)
{
    if (count == 0)
        return;
    dn_tally tally = dn_tally_scores(scores, count);
    printf("  %d log%s %s", count, count == 1 ? "" : "s", title);
    if (!isnan(tally.residual))
        printf("; the residual is %.2g%% of the signals, from %.3g%%", 100 * tally.residual,
               100 * tally.start_residual);
    if (tally.outcomes > 0)
        printf("; held or lost is right in %d of %d, from %d", tally.right, tally.outcomes,
               tally.right_at_start);
    printf("\n");
    for (int i = 0; i < count && i < MAX_LINES; i++)
        print_log(context, &scores[i]);
    if (count > MAX_LINES)
        printf("    %d more are in " DN_CALIBRATION_FILE "\n", count - MAX_LINES);
}

void print_calibration(dn_context *context, const dn_calibration *self, const char *title, const char *folder)
{
    printf("%s: %d replays in %.3g s\n", title, self->fit.misfit.runs + self->log_count, self->wall_seconds);
    for (int i = 0; i < self->model->count; i++)
        print_parameter(context, self, i);
    print_logs(context, self->model->count > 0 ? "fitted" : "scored", self->scores, self->fitted_count);
    print_logs(context, "held out", self->scores + self->fitted_count, self->log_count - self->fitted_count);
    printf("  wrote " DN_PAGE_FILE ", " DN_FITTED_SCENE_FILE ", " DN_CALIBRATION_FILE " and " DN_PLOT_FOLDER
           "/ in %s\n",
           folder);
}
