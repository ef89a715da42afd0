#include "formats/log/poses.h"

#include "core/math/quat.h"
#include "formats/log/jumps.h"
#include "sim/model/spline.h"

#define MAX_REACH 10.0 /* m */
#define MAX_SPEED 10.0 /* m/s */
#define MAX_WRAPPED_ANGLE (DN_PI / 4)

static int count_present(dn_log_column *const *columns, int count)
{
    int present = 0;
    for (int i = 0; i < count; i++)
        present += columns[i] != NULL;
    return present;
}

/* Finds the largest magnitude of three columns' values, and the largest mean of their speeds. */
static void measure(const dn_log_columns *log, int first, const double *times, double *size, double *speed)
{
    int count = log->table.rows.count;
    *size = *speed = 0;
    for (int role = first; role < first + 3; role++) {
        double path = 0, last = NAN;
        for (int i = 0; log->of[role] && i < count; i++) {
            double value = log->of[role]->values[i];
            if (isnan(value))
                continue;
            *size = dn_max(*size, fabs(value));
            path += isnan(last) ? 0 : fabs(value - last);
            last = value;
        }
        *speed = dn_max(*speed, path / (times[count - 1] - times[0]));
    }
}

/* Infers a missing unit: that of another of the three columns, or else the only one that the values allow. */
static double infer_unit(const dn_log_columns *log, int first, int role, double size, double speed)
{
    const dn_log_table *table = &log->table;
    const char *place = dn_log_column_label(table, log->of[role]), *unit = NULL;
    bool is_length = dn_role_quantity(role) == DN_QUANTITY_LENGTH;
    for (int other = first; other < first + 3; other++)
        if (log->of[other] && log->of[other]->unit.quantity) {
            dn_log_warn(table, "%s has no unit, and takes that of the other axes", place);
            return log->of[other]->unit.size;
        }
    if (size == 0)
        return 1;
    if (is_length)
        unit = size <= MAX_REACH && speed <= MAX_SPEED ? "m" : NULL;
    else
        unit = size > 2.02 * DN_PI ? "deg" : fabs(size - DN_PI) < 0.005 ? "rad" : NULL;
    if (!unit)
        dn_log_fail(table, "%s has no unit, and values up to %g leave it in doubt; give %s, as in %s", place,
                    size, dn_units_of(dn_role_quantity(role)),
                    dn_unit_flag(log, role, is_length ? "mm" : "deg"));
    dn_log_warn(table, "%s has no unit, and is taken as %s; if it is not, give %s", place, unit,
                dn_unit_flag(log, role, "UNIT"));
    return dn_unit_of(dn_slice_of(unit)).size;
}

static void to_si(const dn_log_columns *log, int first, const double *times)
{
    double size, speed;
    measure(log, first, times, &size, &speed);
    for (int role = first; role < first + 3; role++) {
        const dn_log_column *column = log->of[role];
        if (column)
            dn_scale_values(column->values, log->table.rows.count,
                            column->unit.quantity ? column->unit.size
                                                  : infer_unit(log, first, role, size, speed));
    }
}

/* A column that the log lacks gives 0. */
static vec3 vector_at(dn_log_column *const *columns, int row)
{
    vec3 vector;
    for (int i = 0; i < 3; i++)
        vector.at[i] = columns[i] ? columns[i]->values[row] : 0;
    return vector;
}

/* Returns NaN where the row has none. Trackers write zeros when they lose sight of a body. */
static quat orientation_at(const dn_log_columns *log, int first, int form, int row)
{
    dn_log_column *const *columns = &log->of[first + form];
    vec3 vector = vector_at(columns + (form == DN_POSE_QUATERNION), row);
    if (form == DN_POSE_ANGLES)
        return q_from_degrees(v3_scale(vector, 180 / DN_PI));
    if (form == DN_POSE_ROTATION_VECTOR)
        return (quat){cos(v3_length(vector) / 2), v3_scale(v3_normalize(vector), sin(v3_length(vector) / 2))};
    quat q = {columns[0]->values[row], vector};
    double length = sqrt(q.w * q.w + v3_dot(vector, vector));
    if (length > 0 && fabs(length - 1) > 0.2)
        dn_log_fail(&log->table, "line %d, %s: the quaternion's length is %g, not 1; check its four columns",
                    log->table.rows.items[row].number, dn_log_column_label(&log->table, columns[0]), length);
    return length > 0 ? q_normalize(q) : (quat){NAN, vector};
}

/* Returns the part of a pose that gives its orientation, or 0. */
static int find_form(const dn_log_columns *log, int first, const char *owner)
{
    int present = count_present(&log->of[first + DN_POSE_QUATERNION], 4);
    if (present == 4)
        return DN_POSE_QUATERNION;
    for (int form = DN_POSE_ANGLES; form < DN_POSE_PARTS; form += 3)
        if (count_present(&log->of[first + form], 3) > 0)
            return form;
    for (int role = first + DN_POSE_QUATERNION; present > 0 && role < first + DN_POSE_ANGLES; role++)
        if (!log->of[role])
            dn_log_fail(&log->table,
                        "line %d: the %s's quaternion lacks %s; name it with --column, or if the others are "
                        "angles, name them as roll, pitch and yaw",
                        log->table.header.number, owner, dn_role_name(log->table.context, role));
    return 0;
}

/* Between waypoints, an angle that changes by over half a turn may have wrapped, or may mean the long way. */
static void check_angle_wrap(const dn_log_columns *log, int first, const double *times, int before, int row)
{
    dn_log_column *const *columns = &log->of[first + DN_POSE_ANGLES];
    vec3 from = vector_at(columns, before), to = vector_at(columns, row);
    double angle = q_angle_between(orientation_at(log, first, DN_POSE_ANGLES, before),
                                   orientation_at(log, first, DN_POSE_ANGLES, row));
    for (int axis = 0; axis < 3 && times[row] - times[before] > DN_LOGGED_INTERVAL; axis++) {
        double change = fabs(to.at[axis] - from.at[axis]);
        bool is_wrapped =
            dn_max(fabs(from.at[axis]), fabs(to.at[axis])) < 1.01 * DN_PI || change < 1.999 * DN_PI;
        if (change > 1.01 * DN_PI && (angle > MAX_WRAPPED_ANGLE || !is_wrapped))
            dn_log_fail(
                &log->table,
                "line %d, %s: it changes by %.4g degrees, which could be a turn either way round; add rows "
                "between, under 180 degrees apart",
                log->table.rows.items[row].number, dn_log_column_label(&log->table, columns[axis]),
                change * 180 / DN_PI);
    }
}

/* Returns how many poses to keep. `lines` has the line of each. */
static int check_jumps(const dn_log_table *table, const dn_pose_sample *samples, const int *lines, int count)
{
    dn_pose_jump jump = dn_first_pose_jump(samples, count);
    if (jump.pose == 0)
        return count;
    int line = lines[jump.pose];
    if (!table->ends_in_mid_line || line != table->rows.items[table->rows.count - 1].number)
        dn_log_fail(table,
                    "line %d: the tool's pose jumps by %.3g mm from that of line %d, in %.3g s, far more "
                    "than in the rows round it; correct or delete the rows that are wrong",
                    line, 1e3 * jump.distance, lines[jump.pose - 1],
                    samples[jump.pose].time - samples[jump.pose - 1].time);
    dn_log_warn(table, "the pose on line %d is left out: the file seems to end in the middle of a number",
                line);
    return count - 1;
}

static dn_pose_sample *take_pose(const dn_log_columns *log, int first, const double *times, int *count,
                                 bool *has_orientation)
{
    const dn_log_table *table = &log->table;
    const char *owner = first == DN_ROLE_TOOL ? "tool" : "carton";
    int form = find_form(log, first, owner), axes = count_present(&log->of[first], 3);
    if (axes == 0 && !form)
        return NULL;
    if (axes < 3 && first == DN_ROLE_CARTON) {
        dn_log_warn(table, "the carton's pose is left out: it needs all of x, y and z");
        return NULL;
    }
    if (axes < 3 || (form > DN_POSE_QUATERNION && count_present(&log->of[first + form], 3) < 3))
        dn_log_warn(table, "the axes of the %s's pose that have no column are taken as 0", owner);
    to_si(log, first, times);
    if (form > DN_POSE_QUATERNION)
        to_si(log, first + form, times);
    dn_pose_sample *samples = DN_NEW(table->context, dn_pose_sample, table->rows.count);
    int partial = 0, *lines = DN_NEW(table->context, int, table->rows.count);
    for (int row = 0, before = -1; row < table->rows.count; row++) {
        vec3 p = vector_at(&log->of[first], row);
        quat q = form ? orientation_at(log, first, form, row) : (quat){.w = 1};
        lines[*count] = table->rows.items[row].number;
        if (!dn_is_finite_point(p) || !isfinite(q.w)) {
            partial += axes == 3 && (isfinite(p.x) || isfinite(p.y) || isfinite(p.z));
            continue;
        }
        if (first == DN_ROLE_TOOL && form == DN_POSE_ANGLES && before >= 0)
            check_angle_wrap(log, first, times, before, row);
        samples[(*count)++] = (dn_pose_sample){times[row], {{p.x, p.y, p.z}, {q.w, q.v.x, q.v.y, q.v.z}}};
        before = row;
    }
    if (*count == 0)
        dn_log_fail(
            table, "no row has the whole of the %s's pose; put its position and orientation in the same rows",
            owner);
    if (partial > 0)
        dn_log_warn(table, "poses of the %s that are incomplete are left out: %d", owner, partial);
    if (first == DN_ROLE_TOOL)
        *count = check_jumps(table, samples, lines, *count);
    *has_orientation = form != 0;
    return samples;
}

void dn_log_extract_poses(dn_log_columns *log, dn_log *result)
{
    result->tool = take_pose(log, DN_ROLE_TOOL, result->times, &result->tool_count, &result->has_tool_turn);
    result->carton =
        take_pose(log, DN_ROLE_CARTON, result->times, &result->carton_count, &result->has_carton_turn);
}
