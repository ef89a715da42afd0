#include "formats/log/outcome.h"

#include <dunnage/gripper.h>

#include <string.h>

#define MAX_DROPOUT 0.05 /* s; a grasp that holds again this soon was not lost */

/* Rounds, so that noise on a whole table does not change its states. */
static void round_states(const dn_log_columns *log, int role, double max_state, const char *wanted)
{
    const dn_log_column *column = log->of[role];
    for (int i = 0; column && i < log->table.rows.count; i++) {
        double state = round(column->values[i]);
        if (state < 0 || state > max_state)
            dn_log_fail(&log->table, "line %d, %s: %g is no state; write %s", log->table.rows.items[i].number,
                        dn_log_column_label(&log->table, column), column->values[i], wanted);
        column->values[i] = fabs(state);
    }
}

static void read_column(const dn_log_columns *log, dn_log *result)
{
    const dn_log_column *column = log->of[DN_ROLE_HELD] ? log->of[DN_ROLE_HELD] : log->of[DN_ROLE_LOST];
    bool says_held = log->of[DN_ROLE_HELD] != NULL, held = false, ever_held = false;
    double valve = DN_VACUUM_ON, fell_at = INFINITY;
    int stated = 0, first = 0;
    for (int i = 0; column && i < result->row_count && !(!says_held && isfinite(fell_at)); i++) {
        if (result->valve && !isnan(result->valve[i]))
            valve = result->valve[i];
        if (isnan(column->values[i]))
            continue;
        first = stated++ ? first : i;
        bool holds = (column->values[i] > 0) == says_held;
        if (result->times[i] > fell_at + MAX_DROPOUT * (1 + 1e-9))
            break;
        if (holds)
            fell_at = INFINITY;
        else if (held && valve == DN_VACUUM_ON)
            fell_at = result->times[i];
        held = holds;
        ever_held |= holds;
    }
    if (stated > 0 && !ever_held && log->is_trace) {
        dn_log_warn(&log->table, "no cup ever holds, so it has no outcome");
    } else if (stated > 0) {
        bool is_event = !says_held && first > 0 && first < result->row_count - 1; /* empty until it happens */
        result->has_outcome = true;
        result->lost_at = ever_held ? fell_at : is_event ? result->times[first] : NAN;
        if (says_held && !result->valve && isfinite(fell_at))
            dn_log_warn(
                &log->table,
                "the grasp ends at %.4g s, which is taken as a loss; a valve column would tell a release",
                fell_at);
    }
}

/* Splits `# lost_at: 3.2`, `held;no` and their like. */
static bool split_remark(dn_slice line, char separator, dn_slice *key, dn_slice *unit, dn_slice *value)
{
    const char *at = line.text + strspn(line.text, "#%/\" \t"), *end = line.text + line.length;
    const char *joint = at + strcspn(at, ":=,;\t|\r\n");
    if (joint >= end)
        return false;
    dn_split_heading((dn_slice){at, (size_t)(joint - at) - (joint > at && joint[-1] == '"')}, key, unit);
    for (at = joint + 1; at < end && (*at == separator || strchr("\" \t", *at));)
        at++;
    while (end > at && (end[-1] == separator || strchr("\" \t", end[-1])))
        end--;
    *value = (dn_slice){at, (size_t)(end - at)};
    return true;
}

/* Reads a time on the log's own clock or, failing that, since its first row. Returns NaN if it is neither. */
static double read_moment(const dn_log_columns *log, dn_log_clock clock, const dn_log *result, dn_slice text,
                          dn_unit unit)
{
    dn_log_cell cell;
    dn_unit own = {0};
    if (!dn_cell_datetime(text, &cell) && !dn_read_measure(text, &cell, &own))
        return NAN;
    unit = own.quantity ? own : unit;
    if (unit.quantity && unit.quantity != DN_QUANTITY_TIME)
        return NAN;
    double size = unit.quantity ? unit.size : clock.unit, value = (double)cell.whole + cell.rest;
    double first = result->times[0], last = result->times[result->row_count - 1];
    double since_origin = size == clock.unit ? ((double)(cell.whole - log->table.origin) + cell.rest) * size
                                             : value * size - (double)log->table.origin * clock.unit;
    bool is_small = log->table.origin == 0;
    if (!unit.quantity && clock.unit != 1 && is_small && value <= last)
        return NAN; /* seconds, or the column's unit */
    if (since_origin - clock.start >= first && since_origin - clock.start <= last + 1e-6)
        return since_origin - clock.start;
    value *= unit.quantity ? size : 1;
    return value >= first && value <= last && (unit.quantity || clock.unit == 1) ? value : NAN;
}

/* Returns false if the remark is about something else. */
static bool read_remark(const dn_log_columns *log, dn_log_clock clock, const dn_log *result, dn_log_line line,
                        double *lost_at)
{
    const dn_log_table *table = &log->table;
    dn_slice key, unit, value;
    dn_log_cell state;
    if (!split_remark(line.text, table->separator, &key, &unit, &value))
        return false;
    if (dn_slice_among(key, "lost_at lost-at lostat") || dn_slice_is(key, "lost at")) {
        bool is_never = dn_slice_among(value, "never none inf no -");
        *lost_at = is_never ? INFINITY : read_moment(log, clock, result, value, dn_unit_of(unit));
        if (isnan(*lost_at) && !dn_slice_among(value, "unknown ?"))
            dn_log_fail(table,
                        "line %d: \"%s\" is not clearly a time within the log; write it with its unit, as in "
                        "lost_at: 3.2 s",
                        line.number, dn_log_quote(table->context, value));
        return true;
    }
    if (!dn_slice_among(key, "held lost dropped outcome grasp"))
        return false;
    bool held = dn_slice_is(value, "held");
    if (dn_cell_state(value, &state) || (dn_slice_among(value, "0 1") && dn_cell_number(value, 0, &state))) {
        held = (state.rest > 0) != dn_slice_among(key, "lost dropped");
    } else if (!dn_slice_among(value, "held lost dropped")) {
        dn_log_warn(table, "line %d is not read as an outcome; write held: yes, held: no or lost_at: 3.2 s",
                    line.number);
        return false;
    }
    *lost_at = held ? INFINITY : NAN;
    return true;
}

void dn_log_extract_outcome(const dn_log_columns *log, dn_log_clock clock, dn_log *result)
{
    round_states(log, DN_ROLE_VALVE, DN_VACUUM_BLOW_OFF, "0 for off, 1 for on or 2 for blowing off");
    round_states(log, DN_ROLE_HELD, INFINITY, "1 while it holds, and 0 otherwise");
    round_states(log, DN_ROLE_LOST, 1, "1 once it is lost, and 0 before");
    result->valve = log->of[DN_ROLE_VALVE] ? log->of[DN_ROLE_VALVE]->values : NULL;
    result->lost_at = INFINITY;
    read_column(log, result);
    for (int i = 0; i < log->table.remarks.count; i++) {
        dn_log_line line = log->table.remarks.items[i];
        double lost_at;
        if (!read_remark(log, clock, result, line, &lost_at))
            continue;
        if (result->has_outcome && isinf(lost_at) != isinf(result->lost_at))
            dn_log_fail(
                &log->table,
                "line %d says that the grasp %s, and the rest of the log does not; correct one of them",
                line.number, isinf(lost_at) ? "held" : "was lost");
        if (!result->has_outcome || !isnan(lost_at))
            result->lost_at = lost_at;
        result->has_outcome = true;
    }
}
