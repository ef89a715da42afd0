#include "formats/log/pressure.h"

#include "formats/log/times.h"

/* These are all in Pa. */
#define STANDARD_ATMOSPHERE 101325.0
#define MIN_ATMOSPHERE 60e3
#define MAX_ATMOSPHERE 110e3
#define MAX_VACUUM 90e3 /* a reading that never nears 0 and reaches this is absolute */
#define NEAR_ZERO 3e3
#define REST_BAND 1e3

typedef struct span {
    double low, high;
} span;

static span span_of(const double *values, int count)
{
    span all = {INFINITY, -INFINITY};
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            all = (span){dn_min(all.low, values[i]), dn_max(all.high, values[i])};
    return all;
}

/* Returns NaN without the flag. */
static double read_atmosphere(dn_context *context, const char *text)
{
    dn_log_cell number;
    dn_unit unit;
    if (!text)
        return NAN;
    if (dn_read_measure(dn_slice_of(text), &number, &unit) &&
        (!unit.quantity || unit.quantity == DN_QUANTITY_PRESSURE)) {
        double pressure = ((double)number.whole + number.rest) * unit.size;
        if (pressure >= MIN_ATMOSPHERE / 2 && pressure <= 2 * STANDARD_ATMOSPHERE)
            return pressure;
    }
    dn_fail(context, DN_INVALID_INPUT,
            "--atmosphere %s: give the air's absolute pressure with its unit, from 300hPa to "
            "2000hPa, as in 1013hPa",
            dn_log_quote(context, dn_slice_of(text)));
}

static bool looks_absolute(span all, double size)
{
    return all.low * size > NEAR_ZERO && all.high * size > MAX_VACUUM && all.high * size < MAX_ATMOSPHERE;
}

/* Only numbers near an atmosphere, or too large for any unit but Pa, give their unit away. */
static void infer_unit(const dn_log_columns *log, int role, span all)
{
    static const char *const names[] = {"Pa", "hPa", "kPa"};
    dn_log_column *column = log->of[role];
    const char *place = dn_log_column_label(&log->table, column);
    for (int i = 0; i < (log->is_unnamed_pressure ? 2 : 3); i++) {
        double size = dn_unit_of(dn_slice_of(names[i])).size;
        bool is_large = i == 0 && !log->is_unnamed_pressure && dn_max(all.high, -all.low) > 5e3;
        if (is_large || (column->unit.datum <= DN_DATUM_ABSOLUTE && looks_absolute(all, size))) {
            column->unit.size = size;
            dn_log_warn(&log->table, "%s has no unit, and is taken as %s; if it is not, give %s", place,
                        names[i], dn_unit_flag(log, role, "UNIT"));
            return;
        }
    }
    dn_log_fail(&log->table,
                "%s has no unit, and runs from %g to %g; say what it holds, as in %s (abs, gauge or vacuum)",
                place, all.low, all.high, dn_unit_flag(log, role, "kPa gauge"));
}

static dn_pressure_datum infer_datum(const dn_log_columns *log, int role, span all, double atmosphere)
{
    static const char *const names[] = {[DN_DATUM_ABSOLUTE] = "an absolute pressure",
                                        [DN_DATUM_GAUGE] = "a gauge pressure, negative under vacuum",
                                        [DN_DATUM_VACUUM] = "a vacuum, positive below the atmosphere"};
    const char *place = dn_log_column_label(&log->table, log->of[role]);
    dn_pressure_datum datum;
    if (looks_absolute(all, 1) || (all.low > NEAR_ZERO && fabs(all.high - atmosphere) < NEAR_ZERO))
        datum = DN_DATUM_ABSOLUTE;
    else if (log->is_trace && role >= DN_ROLE_CUP)
        return DN_DATUM_GAUGE;
    else if (-all.low >= all.high)
        datum = DN_DATUM_GAUGE;
    else if (fabs(all.low) < NEAR_ZERO)
        datum = DN_DATUM_VACUUM;
    else
        dn_log_fail(&log->table,
                    "%s runs from %g to %g kPa, which may be absolute, gauge or a vacuum; say which with %s, "
                    "[gauge] or [vacuum]",
                    place, all.low / 1e3, all.high / 1e3, dn_unit_flag(log, role, "abs"));
    dn_log_warn(&log->table, "%s is taken as %s", place, names[datum]);
    return datum;
}

/* Returns the level at which the column starts, if it rests there and the air could be at it. */
static double find_atmosphere(const dn_log_table *table, const dn_log_column *column, span all)
{
    double *start = DN_NEW(table->context, double, table->rows.count);
    int count = 0;
    for (int i = 0; i < table->rows.count && !(count > 0 && fabs(column->values[i] - start[0]) > REST_BAND);
         i++)
        if (!isnan(column->values[i]))
            start[count++] = column->values[i];
    double level = dn_median(start, count);
    dn_release(table->context, start);
    bool is_highest =
        level > all.high - 2 * REST_BAND && level > 0.75 * STANDARD_ATMOSPHERE && level < MAX_ATMOSPHERE;
    bool rests = count >= 2 && (is_highest || fabs(level - STANDARD_ATMOSPHERE) < NEAR_ZERO);
    level = rests ? level : STANDARD_ATMOSPHERE;
    dn_log_warn(table, "%s: the atmosphere is taken as %.2f hPa, %s; --atmosphere sets it",
                dn_log_column_label(table, column), level / 100,
                rests ? "where the log starts" : "since the log does not start at rest");
    return level;
}

static void take_pressure(const dn_log_columns *log, int role, double atmosphere)
{
    const dn_log_table *table = &log->table;
    dn_log_column *column = log->of[role];
    int count = table->rows.count;
    if (!column->unit.quantity)
        infer_unit(log, role, span_of(column->values, count));
    dn_scale_values(column->values, count, column->unit.size);
    span all = span_of(column->values, count);
    dn_pressure_datum datum =
        column->unit.datum ? column->unit.datum : infer_datum(log, role, all, atmosphere);
    if (datum == DN_DATUM_VACUUM && all.low < -NEAR_ZERO && all.high < NEAR_ZERO && !log->is_trace) {
        datum = DN_DATUM_GAUGE;
        dn_log_warn(table, "%s is a negative vacuum, and is taken as a gauge pressure",
                    dn_log_column_label(table, column));
    }
    if (datum == DN_DATUM_VACUUM && all.high > STANDARD_ATMOSPHERE - NEAR_ZERO && looks_absolute(all, 1) &&
        !log->is_trace)
        dn_log_fail(table, "%s reaches %g kPa, which no gripper's vacuum does; if it is absolute, give %s",
                    dn_log_column_label(table, column), all.high / 1e3, dn_unit_flag(log, role, "abs"));
    if (datum == DN_DATUM_ABSOLUTE && isnan(atmosphere))
        atmosphere = find_atmosphere(table, column, all);
    for (int i = 0; i < count; i++) {
        double *value = &column->values[i];
        *value = datum == DN_DATUM_VACUUM ? *value : (datum == DN_DATUM_ABSOLUTE ? atmosphere : 0) - *value;
        if (*value > 1.1 * dn_max(atmosphere, MAX_ATMOSPHERE) || *value < -10 * STANDARD_ATMOSPHERE)
            dn_log_fail(
                table,
                "line %d, %s: a vacuum of %g kPa cannot be; correct the cell, or give the unit, as in %s",
                table->rows.items[i].number, dn_log_column_label(table, column), *value / 1e3,
                dn_unit_flag(log, role, "hPa abs"));
    }
}

void dn_log_extract_pressures(dn_log_columns *log, const char *atmosphere)
{
    double pressure = read_atmosphere(log->table.context, atmosphere);
    for (int role = DN_ROLE_MANIFOLD; role < DN_ROLE_COUNT; role++)
        if (log->of[role])
            take_pressure(log, role, pressure);
}
