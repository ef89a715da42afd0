#include "formats/log/times.h"

#include "core/base/sort.h"

#include <stdlib.h>

#define MAX_STEP_BACK 0.25 /* s; messages from several sensors arrive a little out of order */
#define MIN_GAP 0.1        /* s */
#define MIN_GAP_STEPS 10

double dn_median(double *values, int count)
{
    dn_sort_numbers(values, (size_t)count);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

static double median_step(dn_context *context, const double *times, int count)
{
    double *steps = DN_NEW(context, double, count);
    int found = 0;
    for (int i = 1; i < count; i++)
        if (times[i] != times[i - 1])
            steps[found++] = fabs(times[i] - times[i - 1]);
    double step = dn_median(steps, found);
    dn_release(context, steps);
    return step;
}

/* The size of an epoch time gives its unit away, since logs date from 2001 to 2096. */
static double time_unit(const dn_log_columns *log)
{
    static const char *const names[] = {"s", "ms", "us", "ns"};
    static const double sizes[] = {1, 1e-3, 1e-6, 1e-9};
    const dn_log_table *table = &log->table;
    const dn_log_column *column = log->of[DN_ROLE_TIME];
    dn_unit unit = column->unit.quantity ? column->unit : dn_unit_of(dn_slice_of(column->name));
    if (table->has_datetimes || unit.quantity == DN_QUANTITY_TIME)
        return table->has_datetimes ? 1 : unit.size;
    double first = (double)table->origin + column->values[0];
    double step = median_step(table->context, column->values, table->rows.count);
    int guess = 0;
    for (int i = 1; i < 4; i++)
        if (first * sizes[i] >= 1e9 && first * sizes[i] < 4e9)
            guess = i;
    bool is_epoch = first * sizes[guess] >= 1e9 && first * sizes[guess] < 4e9;
    bool is_likely = step == 0 || (step * sizes[guess] >= 1e-5 && step * sizes[guess] < 1) ||
                     (is_epoch && step * sizes[guess] == 1);
    bool may_be_days =
        first > 36526 && first < 73051 && step < 5e-4; /* a spreadsheet's dates, 2000 to 2099 */
    if (!is_likely || may_be_days || (column->unit.quantity == DN_QUANTITY_UNKNOWN && !is_epoch))
        dn_log_fail(table, "%s has no known unit, and its rows are %g apart; give %s, as in %s",
                    dn_log_column_label(table, column), step, dn_units_of(DN_QUANTITY_TIME),
                    dn_unit_flag(log, DN_ROLE_TIME, may_be_days ? "days" : "ms"));
    dn_log_warn(table, "%s has no unit, and is taken as %s%s", dn_log_column_label(table, column),
                names[guess], is_epoch ? " since 1970" : "");
    return sizes[guess];
}

typedef struct timestamp {
    double time;
    int row;
} timestamp;

static int compare_timestamps(const void *a, const void *b)
{
    const timestamp *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time) - (first->time < second->time)
                                       : first->row - second->row;
}

static timestamp *order_rows(const dn_log_columns *log)
{
    const dn_log_table *table = &log->table;
    const double *times = log->of[DN_ROLE_TIME]->values;
    int count = table->rows.count, backs = 0, forwards = 0, first_back = 0;
    timestamp *order = DN_NEW(table->context, timestamp, count);
    for (int i = 0; i < count; i++) {
        order[i] = (timestamp){times[i], i};
        forwards += i > 0 && times[i] > times[i - 1];
    }
    double latest = times[0];
    for (int i = 1; i < count; i++) {
        int line = table->rows.items[i].number;
        if (forwards > 0 && times[i] < latest - MAX_STEP_BACK)
            dn_log_fail(table,
                        "line %d, %s: the time goes back by %g s; sort the rows by time, or put each run in "
                        "a file of its own",
                        line, dn_log_column_label(table, log->of[DN_ROLE_TIME]), latest - times[i]);
        if (times[i] < latest && backs++ == 0)
            first_back = line;
        latest = dn_max(latest, times[i]);
    }
    if (backs > 0) {
        dn_log_warn(table, "rows out of order are sorted by time: %d, the first on line %d", backs,
                    first_back);
        qsort(order, (size_t)count, sizeof *order, compare_timestamps);
    }
    return order;
}

/* Rows with one time become one row, with the last value that each column has among them. */
static void merge_rows(dn_log_columns *log, const timestamp *order)
{
    dn_log_table *table = &log->table;
    int count = table->rows.count, kept = 0, clashes = 0, first_clash = 0;
    bool *clashed = DN_NEW(table->context, bool, count);
    for (dn_log_column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (!column->kind)
            continue;
        double *merged = DN_NEW(table->context, double, count);
        for (int i = 0, row = -1; i < count; i++) {
            double value = column->values[order[i].row];
            if (i == 0 || order[i].time > order[i - 1].time)
                merged[++row] = value;
            clashed[i] |= fabs(merged[row] - value) > 0;
            merged[row] = isnan(value) ? merged[row] : value;
        }
        dn_release(table->context, column->values);
        column->values = merged;
    }
    dn_log_line *lines = DN_NEW(table->context, dn_log_line, count);
    for (int i = 0; i < count; i++) {
        if (i == 0 || order[i].time > order[i - 1].time)
            lines[kept++] = table->rows.items[order[i].row];
        if (clashed[i] && clashes++ == 0)
            first_clash = table->rows.items[order[i].row].number;
    }
    table->rows = (dn_log_lines){lines, kept, count};
    if (4 * clashes > 3 * count)
        dn_log_fail(
            table,
            "line %d, %s: %d of the %d rows repeat the time before them; save the times with more digits",
            first_clash, dn_log_column_label(table, log->of[DN_ROLE_TIME]), clashes, count);
    if (clashes > 0)
        dn_log_warn(table, "rows that repeat a time replace the row before: %d, the first on line %d",
                    clashes, first_clash);
}

static void note_gaps(const dn_log_table *table, const double *times)
{
    double threshold = dn_max(MIN_GAP, MIN_GAP_STEPS * median_step(table->context, times, table->rows.count));
    int count = 0, longest = 1;
    for (int i = 1; i < table->rows.count; i++) {
        count += times[i] - times[i - 1] > threshold;
        if (times[i] - times[i - 1] > times[longest] - times[longest - 1])
            longest = i;
    }
    if (count > 0)
        dn_log_warn(table, "gaps in time: %d, the longest of %.3g s before line %d", count,
                    times[longest] - times[longest - 1], table->rows.items[longest].number);
}

static void require_rows(const dn_log_table *table)
{
    if (table->rows.count < 2)
        dn_log_fail(table, "fewer than two rows with different times; a log needs a row for each moment");
}

dn_log_clock dn_log_extract_times(dn_log_columns *log, dn_log *result)
{
    dn_log_table *table = &log->table;
    require_rows(table);
    dn_log_column *column = log->of[DN_ROLE_TIME];
    const dn_log_column *fine = log->of[DN_ROLE_NANOSECONDS];
    dn_log_clock clock = {.unit = time_unit(log)};
    double *times = column->values, days = 0;
    dn_scale_values(times, table->rows.count, clock.unit);
    for (int i = 0; i < table->rows.count; i++) {
        if (table->has_datetimes && table->origin < 86400 && i > 0 && times[i] + days < times[i - 1] - 86000)
            days += 86400; /* midnight */
        times[i] += days + (fine ? fine->values[i] / 1e9 : 0);
        if (!(fabs(times[i]) < 1e11))
            dn_log_fail(table, "line %d, %s: the time is incomplete or out of range; correct it, or its unit",
                        table->rows.items[i].number, dn_log_column_label(table, column));
    }
    merge_rows(log, order_rows(log));
    require_rows(table);
    times = column->values;
    log->is_trace &= table->origin == 0 && !table->has_datetimes && times[0] >= 0 && times[0] < 1e6 &&
                     dn_slice_is(dn_slice_of(column->name), "time");
    clock.start = log->is_trace ? 0 : times[0];
    for (int i = 0; i < table->rows.count; i++)
        times[i] -= clock.start;
    note_gaps(table, times);
    result->times = times;
    result->row_count = table->rows.count;
    result->is_trace = log->is_trace;
    return clock;
}
