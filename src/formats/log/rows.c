#include "formats/log/rows.h"

#include <math.h>
#include <string.h>

/* This notes the first line where a column shows a point [0] or a comma [1], or 0. */
typedef struct marks {
    int sure[2], unclear[2];
    char thousands;
    bool has_hundreds; /* a number of three digits or more, with no mark */
    size_t shortest;   /* of its numbers */
} marks;

typedef struct row_reader {
    dn_log_table *table;
    int time_column, last_wanted;
    marks *marks;
    dn_slice *cells;
    dn_log_lines kept;
} row_reader;

static bool read_cell(const row_reader *self, int index, dn_log_cell *cell)
{
    dn_slice text = self->cells[index];
    dn_cell_kind kind = self->table->columns[index].kind;
    return dn_cell_number(text, self->marks[index].thousands, cell) ||
           (kind == DN_CELLS_TIME && dn_cell_datetime(text, cell)) ||
           (kind == DN_CELLS_STATE && dn_cell_state(text, cell));
}

static _Noreturn void refuse_cell(const row_reader *self, int line, int index, dn_slice text)
{
    const dn_log_table *table = self->table;
    static const char *const wanted[] = {[DN_CELLS_TIME] =
                                             "a time; write a number, or a date as 2024-05-17T14:30:00.25",
                                         [DN_CELLS_NUMBER] = "a number; correct it, or leave the cell empty",
                                         [DN_CELLS_STATE] = "a state; write 1 or 0, or true or false"};
    dn_log_fail(table, "line %d, %s: \"%s\" is not %s", line,
                dn_log_column_label(table, &table->columns[index]), dn_log_quote(table->context, text),
                wanted[table->columns[index].kind]);
}

/* Returns how many cells it has, not counting empty ones past the header's. */
static int split_row(row_reader *self, dn_slice rest)
{
    int count = 0, seen = 0, columns = self->table->column_count;
    for (dn_slice cell; dn_next_cell(&rest, self->table->separator, &cell); seen++) {
        if (seen < columns)
            self->cells[seen] = cell;
        if (seen < columns || cell.length > 0)
            count = seen + 1;
    }
    for (int i = count; i < columns; i++)
        self->cells[i] = (dn_slice){"", 0};
    return count;
}

static void keep_row(row_reader *self, dn_log_line line, bool may_be_cut)
{
    dn_log_table *table = self->table;
    int row = self->kept.count;
    for (int i = 0; i <= self->last_wanted; i++) {
        dn_log_column *column = &table->columns[i];
        marks *seen = &self->marks[i];
        dn_log_cell cell;
        if (!column->kind)
            continue;
        bool is_read = read_cell(self, i, &cell);
        size_t length = self->cells[i].length;
        if (may_be_cut && i == table->column_count - 1 && length > 0 &&
            (!is_read || (column->kind != DN_CELLS_STATE && length + 1 < seen->shortest && row > 1))) {
            dn_log_warn(table, "line %d is left out: the file seems to end in the middle of a number",
                        line.number);
            return;
        }
        if (!is_read)
            refuse_cell(self, line.number, i, self->cells[i]);
        if (i == self->time_column && row == 0) {
            table->origin = cell.whole;
            table->has_datetimes = cell.is_datetime;
        }
        if (i == self->time_column && cell.is_datetime != table->has_datetimes)
            dn_log_fail(table, "line %d, %s: dates and plain numbers are mixed; write all times one way",
                        line.number, dn_log_column_label(table, column));
        column->values[row] =
            ((double)(cell.whole - (i == self->time_column ? table->origin : 0))) + cell.rest;
        int *first = &(cell.is_ambiguous ? seen->unclear : seen->sure)[cell.mark == ','];
        if (cell.mark && !*first)
            *first = line.number;
        seen->has_hundreds |= !cell.mark && fabs(cell.rest) >= 100;
        if (!isnan(cell.rest) && (length < seen->shortest || !seen->shortest))
            seen->shortest = length;
    }
    DN_PUSH(table->context, self->kept, line);
}

static bool repeats_header(const dn_log_table *table, dn_slice line)
{
    return line.length == table->header.text.length &&
           memcmp(line.text, table->header.text.text, line.length) == 0;
}

static void read_rows(row_reader *self)
{
    dn_log_table *table = self->table;
    int timeless = 0, first_timeless = 0, footer = 0, usual_count = 0;
    dn_slice footer_time = {0};
    for (int i = 0; i < table->rows.count; i++) {
        dn_log_line line = table->rows.items[i];
        if (i % 4096 == 0)
            dn_poll(table->context);
        if (repeats_header(table, line.text))
            continue;
        int count = split_row(self, line.text);
        bool is_last = i == table->rows.count - 1;
        dn_log_cell time;
        if (!read_cell(self, self->time_column, &time)) {
            if (!footer) {
                footer = line.number;
                footer_time = self->cells[self->time_column];
            }
            DN_PUSH(table->context, table->remarks, line);
            continue;
        }
        if (isnan(time.rest)) {
            first_timeless = timeless++ ? first_timeless : line.number;
            continue;
        }
        if (footer)
            refuse_cell(self, footer, self->time_column, footer_time);
        if (is_last && count < usual_count) {
            dn_log_warn(table, "line %d is left out: it is cut short", line.number);
            continue;
        }
        if (count > table->column_count || count <= self->last_wanted)
            dn_log_fail(table, "line %d has %d cells, and %s has %d; %s", line.number, count,
                        table->header.number ? "the header" : "the first row", table->column_count,
                        count < table->column_count ? "complete the row, with a separator for each empty cell"
                        : table->separator == ','
                            ? "if numbers have commas in them, save the file with semicolons between cells"
                            : "give each column a heading");
        usual_count = usual_count && usual_count < count ? usual_count : count;
        keep_row(self, line, is_last && table->ends_in_mid_line);
    }
    if (footer && self->kept.count == 0)
        refuse_cell(self, footer, self->time_column, footer_time);
    if (footer)
        dn_log_warn(table, "the rows from line %d on are left out: they have no time", footer);
    if (timeless)
        dn_log_warn(table, "rows with no time are left out: %d, the first on line %d", timeless,
                    first_timeless);
}

/* Returns whether the separator tells that this is the decimal mark. Beside 700, 1.300 is more likely a
 * thousand and more. */
static bool is_usual_mark(const dn_log_table *table, const marks *seen, char sign)
{
    return sign == (table->separator == ';' ? ',' : '.') && (table->separator == ',' || !seen->has_hundreds);
}

/* A column's own numbers decide, then the other columns', then the separator. Returns whether some column
 * must be read again. */
static bool infer_decimal_marks(row_reader *self)
{
    const dn_log_table *table = self->table;
    bool in_file[2] = {false, false}, is_regrouped = false;
    for (int i = 0; i <= self->last_wanted; i++)
        for (int mark = 0; mark < 2; mark++)
            in_file[mark] |= self->marks[i].sure[mark] > 0;
    for (int i = 0; i <= self->last_wanted; i++) {
        marks *seen = &self->marks[i];
        const char *place = table->columns[i].kind ? dn_log_column_label(table, &table->columns[i]) : NULL;
        bool is_sure = seen->sure[0] || seen->sure[1];
        if (seen->sure[0] && seen->sure[1])
            dn_log_fail(table,
                        "%s has a decimal point on line %d and a decimal comma on line %d; use one of them",
                        place, seen->sure[0], seen->sure[1]);
        for (int mark = 0; mark < 2; mark++) {
            int line = seen->unclear[mark];
            char sign = ".,"[mark];
            if (!line || seen->sure[mark])
                continue;
            if (is_sure) {
                seen->thousands = sign;
                is_regrouped = true;
                dn_log_warn(table, "line %d, %s: \"%c\" is taken to part thousands", line, place, sign);
            } else if (seen->unclear[!mark] ||
                       (!in_file[mark] && (in_file[!mark] || !is_usual_mark(table, seen, sign)))) {
                dn_log_fail(table,
                            "line %d, %s: \"%c\" may mark decimals or thousands; save the numbers with one "
                            "decimal mark and no thousands separators",
                            line, place, sign);
            } else if (!in_file[mark] && table->separator == ';') {
                dn_log_warn(table, "line %d, %s: \"%c\" is taken as the decimal mark", line, place, sign);
            }
        }
    }
    return is_regrouped;
}

void dn_log_table_read(dn_log_table *table, int time_column)
{
    dn_context *context = table->context;
    row_reader self = {.table = table,
                       .time_column = time_column,
                       .marks = DN_NEW(context, marks, table->column_count),
                       .cells = DN_NEW(context, dn_slice, table->column_count)};
    size_t values = 0;
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].kind) {
            values += (size_t)table->rows.count;
            self.last_wanted = i;
        }
    if (values > DN_MAX_LOG_VALUES)
        dn_fail(context, DN_LIMIT_EXCEEDED, "%s: more than %d values; cut the log down to one grasp",
                table->name, DN_MAX_LOG_VALUES);
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].kind)
            table->columns[i].values = DN_NEW(context, double, table->rows.count);
    read_rows(&self);
    table->rows = self.kept;
    if (infer_decimal_marks(&self)) {
        self.kept = (dn_log_lines){0};
        table->ends_in_mid_line = false;
        read_rows(&self);
        table->rows = self.kept;
    }
}
