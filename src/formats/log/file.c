#include "formats/log/file.h"

#include "core/math/quat.h"
#include "formats/log/columns.h"
#include "formats/log/outcome.h"
#include "formats/log/poses.h"
#include "formats/log/pressure.h"
#include "formats/text/names.h"

#include <string.h>

#define MAX_VALUE 1e12 /* instruments write 9.9e37 for a reading out of range */

static dn_placement read_sensor(dn_context *context, const char *text)
{
    double parts[6] = {0};
    int count = 0;
    bool is_good = true;
    for (dn_slice rest = dn_slice_of(text), cell; is_good && dn_next_cell(&rest, ',', &cell); count++) {
        dn_log_cell number;
        dn_unit unit;
        is_good = count < 6 && dn_read_measure(cell, &number, &unit) && number.whole == 0 &&
                  (!unit.quantity || unit.quantity == (count < 3 ? DN_QUANTITY_LENGTH : DN_QUANTITY_ANGLE));
        if (is_good) {
            parts[count] = number.rest * unit.size * (unit.quantity == DN_QUANTITY_ANGLE ? 180 / DN_PI : 1);
            is_good = fabs(parts[count]) <= (count < 3 ? 2 : 360);
        }
    }
    if (!is_good || (count != 3 && count != 6))
        dn_fail(context, DN_INVALID_INPUT,
                "--sensor %s: give X,Y,Z or X,Y,Z,ROLL,PITCH,YAW, within 2 m and 360 degrees, "
                "as in 0,0,35mm,0,0,90",
                dn_log_quote(context, dn_slice_of(text)));
    return (dn_placement){v3_load(parts), q_from_degrees(v3_load(parts + 3))};
}

/* Flips signs, and drops the columns that have no value at all. */
static void tidy_columns(dn_log_columns *log)
{
    const dn_log_table *table = &log->table;
    for (int role = DN_ROLE_TOOL; role < DN_ROLE_COUNT; role++) {
        dn_log_column *column = log->of[role];
        bool has_value = false;
        for (int i = 0; column && i < table->rows.count; i++) {
            has_value |= !isnan(column->values[i]);
            if (fabs(column->values[i]) > MAX_VALUE)
                dn_log_fail(table, "line %d, %s: %g is out of range; correct it, or leave the cell empty",
                            table->rows.items[i].number, dn_log_column_label(table, column),
                            column->values[i]);
            if (column->is_flipped)
                column->values[i] = 0 - column->values[i];
        }
        if (column && !has_value) {
            dn_log_warn(table, "%s is left out: it is empty", dn_log_column_label(table, column));
            log->of[role] = NULL;
        }
    }
}

/* A component in the tool's frame is known only if all that it depends on were logged. */
static void move_wrench(const dn_log_table *table, dn_placement sensor, double *wrench[6])
{
    double weights[6][6], *moved[6] = {0};
    for (int from = 0; from < 3; from++) {
        vec3 axis = q_rotate(sensor.rotation, v3(from == 0, from == 1, from == 2)),
             moment = v3_cross(sensor.position, axis);
        for (int to = 0; to < 3; to++) {
            weights[to][from] = weights[3 + to][3 + from] = axis.at[to];
            weights[3 + to][from] = moment.at[to];
            weights[to][3 + from] = 0;
        }
    }
    int logged = 0, known = 0;
    for (int to = 0; to < 6; to++) {
        moved[to] = DN_NEW(table->context, double, table->rows.count);
        for (int from = 0; from < 6 && moved[to]; from++) {
            if (fabs(weights[to][from]) < 1e-12)
                continue;
            for (int i = 0; wrench[from] && i < table->rows.count; i++)
                moved[to][i] += weights[to][from] * wrench[from][i];
            moved[to] = wrench[from] ? moved[to] : NULL;
        }
        logged += wrench[to] != NULL;
        known += moved[to] != NULL;
    }
    if (known < logged)
        dn_log_warn(
            table,
            "of its %d components of the wrench, only %d can be moved from --sensor to the tool; log all six",
            logged, known);
    memcpy(wrench, moved, sizeof moved);
}

static void take_channels(dn_log_columns *log, const char *sensor, dn_log *result)
{
    const dn_log_table *table = &log->table;
    double *wrench[6] = {0};
    int bare = 0;
    for (int i = 0; i < 6; i++) {
        const dn_log_column *column = log->of[DN_ROLE_FORCE + i];
        if (!column)
            continue;
        dn_unit unit = column->unit;
        for (int other = i - i % 3; other < i - i % 3 + 3 && !unit.quantity; other++)
            unit = log->of[DN_ROLE_FORCE + other] ? log->of[DN_ROLE_FORCE + other]->unit : unit;
        if (unit.quantity && !column->unit.quantity)
            dn_log_warn(table, "%s has no unit, and takes that of the other axes",
                        dn_log_column_label(table, column));
        if (!unit.quantity && bare++ == 0)
            dn_log_warn(table,
                        "forces and torques with no unit are taken as N and N m; if they are not, give %s",
                        dn_unit_flag(log, DN_ROLE_FORCE + i, "UNIT"));
        dn_scale_values(column->values, table->rows.count, unit.size);
        wrench[i] = column->values;
    }
    if (sensor)
        move_wrench(table, read_sensor(table->context, sensor), wrench);
    if (sensor && log->is_trace)
        dn_log_warn(table, "--sensor is applied, though a trace as written is already in the tool's frame");
    DN_LIST(dn_channel) channels = {0};
    for (int i = 0; i < 6; i++)
        if (wrench[i])
            DN_PUSH(table->context, channels,
                    (dn_channel){i < 3 ? DN_CHANNEL_FORCE : DN_CHANNEL_TORQUE, i % 3, wrench[i]});
    for (int role = DN_ROLE_MANIFOLD; role < DN_ROLE_COUNT; role++)
        if (log->of[role])
            DN_PUSH(table->context, channels,
                    (dn_channel){role < DN_ROLE_CUP ? DN_CHANNEL_MANIFOLD : DN_CHANNEL_CUP,
                                 role < DN_ROLE_CUP ? 0 : role - DN_ROLE_CUP, log->of[role]->values});
    result->channels = channels.items;
    result->channel_count = channels.count;
}

dn_log dn_log_read(dn_context *context, const char *path, const dn_log_hints *hints, dn_texts *notes)
{
    hints = hints ? hints : &(const dn_log_hints){0};
    dn_log result = {.name = dn_name_as_label(context, path)};
    dn_log_columns *log = DN_NEW(context, dn_log_columns, 1);
    log->table = (dn_log_table){.context = context, .name = result.name, .notes = notes};
    dn_log_columns_read(log, path, hints);
    dn_log_clock clock = dn_log_extract_times(log, &result);
    tidy_columns(log);
    dn_log_extract_poses(log, &result);
    dn_log_extract_pressures(log, hints->atmosphere);
    take_channels(log, hints->sensor, &result);
    dn_log_extract_outcome(log, clock, &result);
    if (!result.tool_count && !result.carton_count && !result.channel_count && !result.has_outcome)
        dn_log_fail(&log->table,
                    "it has no pose, wrench or pressure with values in it; name their columns with --column");
    return result;
}
