#include "formats/log/columns.h"

#include "formats/log/rows.h"
#include "formats/log/trace.h"
#include "formats/text/names.h"
#include "formats/text/writer.h"

#include <string.h>

/* A mapping is one --column flag. */
typedef struct mapping {
    const char *text;
    int role;                   /* DN_ROLE_NONE leaves the column out */
    dn_slice whole, name, unit; /* `whole` is the name with the unit */
    bool is_flipped;
} mapping;

typedef DN_LIST(mapping) mappings;

typedef struct matcher {
    dn_log_columns *log;
    dn_log_table *table;
    dn_column_class *classes;
    bool *is_settled; /* needs no word in the notes if it is left out */
} matcher;

static mapping read_mapping(dn_context *context, const char *flag)
{
    const char *text = dn_name_as_utf8(context, flag), *equals = strchr(text, '=');
    mapping map = {.text = dn_log_quote(context, dn_slice_of(text))};
    if (!equals || !equals[1])
        dn_fail(context, DN_INVALID_INPUT, "--column %s: give CHANNEL=HEADING[unit], as in fz='Force Z[lbf]'",
                map.text);
    dn_slice channel = dn_slice_trimmed((dn_slice){text, (size_t)(equals - text)});
    map.role = dn_role_named(channel);
    if (map.role == DN_ROLE_NONE && !dn_slice_is(channel, "ignore"))
        dn_fail(context, DN_INVALID_INPUT,
                "--column %s: no such channel; give time, nanoseconds, x, y, z, qw, qx, qy, qz, roll, pitch, "
                "yaw, rx, ry, rz, "
                "carton.x and so on, fx, fy, fz, tx, ty, tz, manifold, cup0, cup1 and so on, valve, held, "
                "lost or ignore",
                map.text);
    map.is_flipped = equals[1] == '-';
    if (map.is_flipped &&
        (map.role < DN_ROLE_TOOL || (map.role >= DN_ROLE_VALVE && map.role < DN_ROLE_MANIFOLD)))
        dn_fail(context, DN_INVALID_INPUT, "--column %s: that channel has no sign; leave out the minus",
                map.text);
    map.name = map.whole = dn_slice_trimmed(dn_slice_of(equals + 1 + map.is_flipped));
    const char *open = strrchr(map.whole.text, '[');
    if (open && map.whole.text[map.whole.length - 1] == ']') {
        map.name = dn_slice_trimmed((dn_slice){map.whole.text, (size_t)(open - map.whole.text)});
        map.unit = dn_slice_of(open);
    }
    return map;
}

static bool is_same(dn_slice a, dn_slice b)
{
    for (size_t i = 0; a.length == b.length && i < a.length; i++) {
        char lower = (char)(a.text[i] | 0x20);
        if (a.text[i] != b.text[i] && !(lower >= 'a' && lower <= 'z' && lower == (b.text[i] | 0x20)))
            return false;
    }
    return a.length == b.length && a.length > 0;
}

static bool is_known_heading(dn_slice heading, const void *argument)
{
    const mappings *maps = argument;
    dn_slice name, unit;
    dn_split_heading(heading, &name, &unit);
    for (int i = 0; i < maps->count; i++)
        if (is_same(maps->items[i].whole, heading) || is_same(maps->items[i].name, heading) ||
            is_same(maps->items[i].name, name))
            return true;
    return dn_classify_heading(name).role != DN_ROLE_NONE;
}

/* Returns 3 for the heading as written, 2 for its name, 1 for its number, and 0 if the flag is not about the
 * column. */
static int match_score(const matcher *self, const mapping *map, int index)
{
    const dn_log_column *column = &self->table->columns[index];
    char number[16];
    snprintf(number, sizeof number, "%d", index + 1);
    if (map->name.length == 0)
        return self->classes[index].role == map->role && !self->classes[index].has_unknown_words
                   ? 2
                   : self->classes[index].role == map->role;
    if (is_same(map->whole, dn_slice_of(column->heading)))
        return 3;
    if (is_same(map->name, dn_slice_of(column->heading)) || is_same(map->name, dn_slice_of(column->name)))
        return 2;
    return is_same(map->name, dn_slice_of(number));
}

/* Returns the column that a flag is about, or -1. */
static int find_column(const matcher *self, const mapping *map)
{
    int found = -1, twin = -1, best = 0;
    for (int i = 0; i < self->table->column_count; i++) {
        int close = match_score(self, map, i);
        if (close > best) {
            found = i;
            twin = -1;
            best = close;
        } else if (close == best && found >= 0)
            twin = i;
    }
    if (twin >= 0)
        dn_log_fail(self->table,
                    "--column %s fits columns %d and %d; give the number in place of the heading", map->text,
                    found + 1, twin + 1);
    return found;
}

/* Returns the flags that name no column, for a message. */
static const char *apply_mappings(matcher *self, const mappings *maps)
{
    dn_log_table *table = self->table;
    const char *unused = "";
    bool *is_mapped = DN_NEW(table->context, bool, table->column_count);
    for (const mapping *map = maps->items; map && map < maps->items + maps->count; map++) {
        int index = find_column(self, map);
        if (index < 0) {
            dn_log_warn(table, "--column %s names none of its columns", map->text);
            unused = dn_format(table->context, "; --column %s names none of them", map->text);
            continue;
        }
        dn_log_column *column = &table->columns[index];
        if (is_mapped[index] || (map->role != DN_ROLE_NONE && self->log->of[map->role]))
            dn_log_fail(table,
                        "--column %s: an earlier --column has the same channel or column; keep one of them",
                        map->text);
        dn_pressure_datum datum = self->classes[index].datum;
        self->classes[index] = (dn_column_class){.role = DN_ROLE_NONE};
        self->is_settled[index] = is_mapped[index] = true;
        if (map->role == DN_ROLE_NONE)
            continue;
        dn_unit unit = dn_unit_of(map->unit);
        bool is_index = is_same(map->whole, dn_slice_of(column->name));
        if (unit.quantity != DN_QUANTITY_UNSTATED && !is_index) {
            column->unit.quantity = unit.quantity;
            column->unit.size = unit.size;
            column->unit_text = map->unit.text;
        }
        column->unit.datum = unit.datum ? unit.datum : column->unit.datum ? column->unit.datum : datum;
        column->is_flipped = map->is_flipped;
        self->log->of[map->role] = column;
    }
    return unused;
}

/* Labs mostly count their cups from 1. */
static void renumber_cups(matcher *self)
{
    int lowest = DN_ROLE_COUNT;
    for (int i = 0; i < self->table->column_count; i++)
        if (self->classes[i].role >= DN_ROLE_CUP && self->classes[i].role < lowest)
            lowest = self->classes[i].role;
    for (int role = DN_ROLE_CUP; role < DN_ROLE_COUNT; role++)
        if (self->log->of[role])
            return;
    if (lowest != DN_ROLE_CUP + 1)
        return;
    for (int i = 0; i < self->table->column_count; i++)
        self->classes[i].role -= self->classes[i].role > DN_ROLE_CUP && self->classes[i].ambiguity >= 0;
    for (int i = 0; i < self->table->column_count; i++)
        if (self->classes[i].role == DN_ROLE_CUP)
            dn_log_warn(self->table,
                        "its cups are taken to count from 1, so %s is cup0; if not, give --column for each",
                        dn_log_column_label(self->table, &self->table->columns[i]));
}

/* Pairs the two columns of a ROS timestamp: stamp.sec and stamp.nanosec. */
static void pair_stamps(matcher *self)
{
    const dn_log_column *columns = self->table->columns;
    for (int i = 1; i < self->table->column_count; i++)
        if (self->classes[i].role == DN_ROLE_TIME &&
            dn_slice_among(dn_slice_of(columns[i].unit_text), "nsec nsecs nanosec") &&
            dn_slice_among(dn_slice_of(columns[i - 1].unit_text), "sec secs") &&
            !strcmp(columns[i].name, columns[i - 1].name))
            self->classes[i].role = DN_ROLE_NANOSECONDS;
}

static void assign_by_heading(matcher *self)
{
    dn_log_table *table = self->table;
    int *best = DN_NEW(table->context, int, DN_ROLE_COUNT),
        *twin = DN_NEW(table->context, int, DN_ROLE_COUNT); /* from 1 */
    for (int i = 0; i < table->column_count; i++) {
        dn_column_class classified = self->classes[i];
        if (classified.role == DN_ROLE_NONE || self->log->of[classified.role])
            continue;
        if (!best[classified.role] ||
            classified.ambiguity < self->classes[best[classified.role] - 1].ambiguity) {
            best[classified.role] = i + 1;
            twin[classified.role] = 0;
        } else if (classified.ambiguity == self->classes[best[classified.role] - 1].ambiguity &&
                   classified.role != DN_ROLE_TIME)
            twin[classified.role] = i + 1;
    }
    for (int role = 0; role < DN_ROLE_COUNT; role++) {
        if (!best[role] || (role == DN_ROLE_NANOSECONDS &&
                            self->log->of[DN_ROLE_TIME] != &table->columns[best[role] - 1] - 1))
            continue;
        dn_log_column *column = &table->columns[best[role] - 1];
        dn_column_class classified = self->classes[best[role] - 1];
        const char *name = dn_role_name(table->context, role), *place = dn_log_column_label(table, column);
        if (twin[role])
            dn_log_fail(table, "line %d: %s and %s could each be %s; choose with --column %s=%d",
                        table->header.number, place,
                        dn_log_column_label(table, &table->columns[twin[role] - 1]), name, name, best[role]);
        int part = (role - DN_ROLE_TOOL) % DN_POSE_PARTS;
        if (role < DN_ROLE_FORCE && part >= DN_POSE_ROTATION_VECTOR) {
            if (self->log->of[role - part + DN_POSE_QUATERNION] ||
                self->log->of[role - part + DN_POSE_ANGLES])
                continue;
            dn_log_fail(
                table,
                "line %d, %s: it may be part of a rotation vector, or an angle; say which with --column "
                "%s=%d or --column %s=%d, and likewise for the other two",
                table->header.number, place, name, best[role], dn_role_name(table->context, role - 3),
                best[role]);
        }
        if (classified.has_unknown_words ||
            (role == DN_ROLE_CUP && !classified.is_numbered && classified.ambiguity >= 0))
            dn_log_warn(table, "%s is taken as %s; if it is not, give --column", place, name);
        if (!column->unit.datum)
            column->unit.datum = classified.datum;
        self->log->of[role] = column;
    }
}

/* A topic with one value, as ROS exports it, has only the heading "data". */
static void take_unnamed_pressure(matcher *self)
{
    dn_log_table *table = self->table;
    for (int i = 0; i < table->column_count; i++) {
        dn_log_column *column = &table->columns[i];
        if (!self->is_settled[i] && column != self->log->of[DN_ROLE_TIME] && !self->log->of[DN_ROLE_CUP] &&
            (dn_slice_among(dn_slice_of(column->name), "data value field.data") ||
             column->unit.quantity == DN_QUANTITY_PRESSURE)) {
            self->log->of[DN_ROLE_CUP] = column;
            self->log->is_unnamed_pressure = true;
            dn_log_warn(table, "%s is taken as the pressure in cup0; if it is not, give --column",
                        dn_log_column_label(table, column));
        }
    }
}

const char *dn_unit_flag(const dn_log_columns *log, int role, const char *unit)
{
    const dn_log_column *column = log->of[role];
    dn_context *context = log->table.context;
    bool is_quotable =
        *column->name && strlen(column->name) < 50 && !strpbrk(column->name, "'\r\n") && *column->name != '-';
    const char *heading = is_quotable ? dn_log_quote(context, dn_slice_of(column->name))
                                      : dn_format(context, "%d", (int)(column - log->table.columns) + 1);
    return dn_format(context, "--column '%s=%s[%s]'", dn_role_name(context, role), heading, unit);
}

/* Finds a unit as in Fz_lbf_raw. In x_in_world and ft_x, the words are not units. */
static dn_unit find_unit_within(const dn_log_column *column, dn_quantity wanted)
{
    for (const char *at = strpbrk(column->name, " _."); at; at = strpbrk(at + 1, " _.")) {
        dn_slice word = {at + 1, strcspn(at + 1, " _.")};
        dn_unit unit = dn_unit_of(word);
        if (unit.quantity == wanted && !dn_slice_among(word, "in ft"))
            return (dn_unit){wanted, unit.size, unit.datum ? unit.datum : column->unit.datum};
    }
    return column->unit;
}

/* Returns how many columns have a role. */
static int check_units(dn_log_columns *log)
{
    int count = 0;
    for (int role = 0; role < DN_ROLE_COUNT; role++) {
        dn_log_column *column = log->of[role];
        if (!column)
            continue;
        count++;
        bool is_state = role >= DN_ROLE_VALVE && role < DN_ROLE_MANIFOLD;
        column->kind = role == DN_ROLE_TIME ? DN_CELLS_TIME : is_state ? DN_CELLS_STATE : DN_CELLS_NUMBER;
        if (!column->unit.quantity)
            column->unit = find_unit_within(column, dn_role_quantity(role));
        dn_quantity stated = column->unit.quantity, wanted = dn_role_quantity(role);
        bool may_be_a_format = stated == DN_QUANTITY_UNKNOWN && (is_state || role == DN_ROLE_TIME);
        if (stated != wanted && stated != DN_QUANTITY_UNSTATED && !may_be_a_format)
            dn_log_fail(&log->table,
                        "line %d, %s: \"%s\" is no unit of %s; give %s with %s, or --column ignore=%d",
                        log->table.header.number, dn_log_column_label(&log->table, column),
                        dn_log_quote(log->table.context, dn_slice_of(column->unit_text)),
                        dn_role_name(log->table.context, role), dn_units_of(wanted),
                        dn_unit_flag(log, role, "UNIT"), (int)(column - log->table.columns) + 1);
    }
    return count;
}

/* Returns the first few headings that are not read, or "". */
static const char *list_unread(const matcher *self)
{
    dn_writer list = dn_writer_in_memory(self->table->context);
    int count = 0;
    for (int i = 0; i < self->table->column_count; i++) {
        const dn_log_column *column = &self->table->columns[i];
        if (!column->kind && !self->is_settled[i] && *column->heading && count++ < 8)
            dn_put_format(&list, "%s\"%s\"", count > 1 ? ", " : "",
                          dn_log_quote(list.context, dn_slice_of(column->heading)));
    }
    if (count > 8)
        dn_put_format(&list, " and %d more", count - 8);
    return dn_writer_text(&list);
}

void dn_log_columns_read(dn_log_columns *log, const char *path, const dn_log_hints *hints)
{
    dn_log_table *table = &log->table;
    dn_context *context = table->context;
    mappings maps = {0};
    for (int i = 0; i < hints->columns.count; i++)
        DN_PUSH(context, maps, read_mapping(context, hints->columns.items[i]));
    dn_log_table_load(table, path, is_known_heading, &maps);
    matcher self = {log, table, DN_NEW(context, dn_column_class, table->column_count),
                    DN_NEW(context, bool, table->column_count)};
    for (int i = 0; i < table->column_count; i++)
        self.classes[i] = dn_classify_heading(dn_slice_of(table->columns[i].name));
    log->is_trace = dn_find_trace_columns(table, hints, self.classes, self.is_settled);
    pair_stamps(&self);
    const char *unused = apply_mappings(&self, &maps);
    renumber_cups(&self);
    assign_by_heading(&self);
    if (check_units(log) == 1)
        take_unnamed_pressure(&self);
    int count = check_units(log);
    const char *unread = list_unread(&self);
    if (!log->of[DN_ROLE_TIME] || count < 2) {
        const char *flag = log->of[DN_ROLE_TIME] ? "fz=2[N]" : "time=1[s]";
        if (!table->header.number)
            dn_log_fail(
                table, "no header was found; add one, or give each column by its number, as in --column '%s'",
                flag);
        dn_log_fail(
            table,
            "line %d: no column is known as %s%s%s%s; name one by its heading or number, as in --column '%s'",
            table->header.number, log->of[DN_ROLE_TIME] ? "a pose, a wrench or a pressure" : "the time",
            *unread ? " among " : "", unread, unused, flag);
    }
    if (*unread)
        dn_log_warn(table, "columns left out: %s; --column names one that is wanted", unread);
    dn_log_table_read(table, (int)(log->of[DN_ROLE_TIME] - table->columns));
}
