#include "report/calibration_plot.h"

#include "formats/text/names.h"
#include "report/calibration.h"
#include "report/calibration_files.h"

#include <string.h>

enum {
    MAX_POINTS = 1000, /* of a series; more are thinned to the extremes of each stretch */
    MAX_CUPS = 3,      /* those that fit worst */
    COLUMNS = 3
};

typedef struct shown_kind {
    const char *label;
    double factor;
} shown_kind;

static const shown_kind shown_kinds[DN_SIGNAL_KINDS] = {
    {"force [N]", 1},       {"torque [N m]", 1}, {"vacuum [kPa]", 1e-3},
    {"vacuum [kPa]", 1e-3}, {"shift [mm]", 1e3}, {"turn [degrees]", 180 / DN_PI}};

static dn_series thinned(dn_context *context, const dn_replay *replay, const dn_signal *signal,
                         const double *values, double offset)
{
    int stride = 2 * signal->count / MAX_POINTS + 1, end = signal->first + signal->count, count = 0;
    stride = signal->count <= MAX_POINTS ? 1 : stride;
    double *x = DN_NEW(context, double, MAX_POINTS + 2), *y = DN_NEW(context, double, MAX_POINTS + 2);
    for (int from = signal->first; from < end; from += stride) {
        int low = from, high = from;
        for (int i = from; i < from + stride && i < end; i++) {
            low = values[i] < values[low] ? i : low;
            high = values[i] > values[high] ? i : high;
        }
        for (int i = from; i < from + stride && i < end; i++)
            if (i == low || i == high) {
                x[count] = replay->signals.times.items[i];

                y[count++] = dn_signal_rounded(signal, values[i] - offset) * shown_kinds[signal->kind].factor;
            }
    }
    return (dn_series){.x = x, .y = y, .count = count};
}

static dn_plot signal_plot(dn_context *context, const dn_score *score, int index)
{
    const dn_replay *replay = score->replay;
    const dn_signal *signal = &replay->signals.list.items[index];
    dn_series *series = DN_NEW(context, dn_series, 2);
    series[0] = thinned(context, replay, signal, replay->signals.values.items, 0);
    series[1] = thinned(context, replay, signal, score->predicted, score->signals[index].offset);
    series[0].name = "measured";
    series[0].colour = DN_GREY;
    series[1].name = "simulated";
    series[1].colour = DN_BLUE;
    char residual[DN_REAL_TEXT_SIZE + 1] = "none";
    if (isfinite(score->signals[index].residual))
        residual[dn_format_real(residual, score->signals[index].residual, 3)] = '\0';
    return (dn_plot){.title = dn_format(context, "%s: residual %s %s", dn_signal_name(context, signal),
                                        residual, dn_signal_unit(signal->kind)),
                     .x_label = "time [s]",
                     .y_label = shown_kinds[signal->kind].label,
                     .series = series,
                     .series_count = 2};
}

static dn_series grasp_series(dn_context *context, const char *name, double lost_at, double end)
{
    double turn = dn_min(lost_at, end), last = lost_at > end;
    double *points =
        dn_duplicate(context, (double[]){0, turn, turn, end, 1, 1, last, last}, 8, sizeof(double));
    return (dn_series){.name = name, .x = points, .y = points + 4, .count = 4};
}

static dn_plot outcome_plot(dn_context *context, const dn_score *score)
{
    const dn_replay *replay = score->replay;
    bool is_timed = !isnan(replay->lost_at);
    dn_series *series = DN_NEW(context, dn_series, 2);
    series[0] = grasp_series(context, is_timed ? "measured" : "measured: lost by the end",
                             is_timed ? replay->lost_at : replay->end, replay->end);
    series[1] =
        grasp_series(context, "simulated", score->outcome.was_held ? score->outcome.lost_at : 0, replay->end);
    series[0].colour = DN_GREY;
    series[1].colour = DN_BLUE;
    series[1].style = DN_SERIES_DASHES;
    return (dn_plot){.title = "grasp",
                     .x_label = "time [s]",
                     .y_label = "not lost yet [-]",
                     .series = series,
                     .series_count = 2};
}

static bool is_shown(const dn_score *score, int index)
{
    const dn_signals *all = &score->replay->signals;
    int worse = 0;
    for (int i = 0; i < all->list.count && all->list.items[index].kind == DN_SIGNAL_CUP; i++) {
        double over = score->signals[i].residual - score->signals[index].residual;
        worse += all->list.items[i].kind == DN_SIGNAL_CUP && (over > 0 || (!(over < 0) && i < index));
    }
    return worse < MAX_CUPS;
}

dn_figure dn_comparison_figure(dn_context *context, const dn_score *score)
{
    DN_LIST(dn_plot) plots = {0};
    for (int i = 0; i < score->replay->signals.list.count; i++)
        if (is_shown(score, i))
            DN_PUSH(context, plots, signal_plot(context, score, i));
    if (score->replay->has_outcome)
        DN_PUSH(context, plots, outcome_plot(context, score));
    /* A picture is for mailing, so it names none of this machine's folders. */
    const char *name = score->replay->log->name;
    return (dn_figure){dn_format(context, "%s%s", *name == '/' ? strrchr(name, '/') + 1 : name,
                                 score->is_held_out ? " (held out of the fit)" : ""),
                       plots.items, plots.count, COLUMNS};
}

void dn_put_calibration_page(dn_writer *out, const dn_calibration *self)
{
    dn_context *context = out->context;
    dn_page *page = dn_page_create(context, "calibration", dn_path_stem(context, self->path));
    dn_writer results = dn_writer_in_memory(context);
    dn_calibration *timeless =
        dn_duplicate(context, self, 1, sizeof *self); /* for the same bytes every time */
    timeless->cpu_seconds = timeless->wall_seconds = NAN;
    dn_put_calibration(&results, timeless);
    dn_page_json(page, "report", &results);
    dn_page_movie(page, self->movie, self->movie_origin);

    dn_json_open(&page->json, "figures", '[');
    for (int log = 0; log < self->log_count && dn_page_has_room(page, 0); log++) {
        dn_figure figure = dn_comparison_figure(context, &self->scores[log]);
        dn_page_figure(page, NULL, &figure);
    }
    dn_json_close(&page->json, ']');
    dn_put_page(out, page);
}
