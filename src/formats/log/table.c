#include "formats/log/table.h"

#include "formats/text/input.h"
#include "formats/text/names.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_TITLE_LINES = 1000,
    MAX_NUMBER_LINES = 100, /* after which no header is looked for */
    MAX_TITLE_BYTES = 1 << 20,
    MAX_SUBHEADS = 3,
    MAX_QUOTED_BYTES = 4096
};

static const char separators[] = "\t;,| ";

void dn_log_fail(const dn_log_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = dn_format_list(table->context, format, arguments);
    va_end(arguments);
    dn_fail(table->context, DN_INVALID_INPUT, "%s: %s", table->name, text);
}

void dn_log_warn(const dn_log_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = dn_format_list(table->context, format, arguments);
    va_end(arguments);
    if (table->notes)
        DN_PUSH(table->context, *table->notes, dn_format(table->context, "%s: %s", table->name, text));
}

const char *dn_log_quote(dn_context *context, dn_slice text)
{
    size_t length = text.length < 60 ? text.length : 60;
    while (length < text.length && length > 56 && (text.text[length] & 0xC0) == 0x80)
        length--;
    return dn_name_as_label(context, dn_format(context, "%.*s", (int)length, text.text));
}

const char *dn_log_column_label(const dn_log_table *table, const dn_log_column *column)
{
    return dn_format(table->context, *column->heading ? "column %d (\"%s\")" : "column %d%s",
                     (int)(column - table->columns) + 1,
                     dn_log_quote(table->context, dn_slice_of(column->heading)));
}

static const char *read_text(const dn_log_table *table, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        dn_fail(table->context, DN_IO_ERROR, "%s: cannot read it: %s", table->name, strerror(errno));
    if (!S_ISREG(file.st_mode))
        dn_fail(table->context, DN_IO_ERROR, "%s: not a plain file; name each log's CSV file", table->name);
    if (file.st_size > DN_MAX_LOG_BYTES)
        dn_fail(table->context, DN_LIMIT_EXCEEDED, "%s: more than %d MiB; cut the log down to one grasp",
                table->name, DN_MAX_LOG_BYTES >> 20);
    dn_bytes bytes = dn_read_file(table->context, AT_FDCWD, path, (size_t)file.st_size);
    if (!bytes.at)
        dn_fail(table->context, DN_IO_ERROR, "%s: cannot read it: %s", table->name, strerror(errno));
    bytes = dn_decode_text(table->context, bytes);
    while (bytes.count > 0 && !bytes.at[bytes.count - 1]) /* a logger's padding */
        bytes.count--;
    if (strlen(bytes.at) < bytes.count)
        dn_log_fail(table, "not text; export a workbook, a bag or an archive as CSV");
    return bytes.at;
}

/* Returns the quote that closes the one at `open`, if a cell ends there. Otherwise that is an inch mark, and
 * it returns NULL. */
static const char *closing_quote(const char *open)
{
    for (const char *at = open + 1; *at && at - open < MAX_QUOTED_BYTES; at++)
        if (*at == '"' && *++at != '"')
            return strchr("\t;,| \r\n", *at) ? at - 1 : NULL;
    return NULL;
}

/* Leaves out the lines that are blank, or hold only separators. */
static dn_log_lines split_lines(dn_log_table *table, const char *text)
{
    dn_log_lines lines = {0};
    for (int number = 1; *text; number++) {
        const char *at = text;
        int first = number;
        while (*(at += strcspn(at, "\"\r\n")) == '"') {
            const char *close =
                *text != '#' && (at == text || strchr("\t;,|", at[-1])) ? closing_quote(at) : NULL;
            for (; close && at < close; at++)
                number += *at == '\n';
            at++;
        }
        if (strspn(text, "\t;,| \"\x1A") < (size_t)(at - text)) {
            DN_PUSH(table->context, lines, (dn_log_line){{text, (size_t)(at - text)}, first});
            table->ends_in_mid_line = !*at;
        }
        if (number > DN_MAX_LOG_LINES)
            dn_fail(table->context, DN_LIMIT_EXCEEDED,
                    "%s: more than %d lines; cut the log down to one grasp", table->name, DN_MAX_LOG_LINES);
        at += at[0] == '\r' && at[1] == '\r' && at[2] == '\n';
        text = at + (*at != 0) + (at[0] == '\r' && at[1] == '\n');
    }
    return lines;
}

/* Between spaces, a unit in brackets stays with its heading. */
static const char *next_space(const char *at, const char *end)
{
    for (bool in_brackets = false; at < end; at++) {
        in_brackets = *at == '[' || *at == '(' || (in_brackets && *at != ']' && *at != ')');
        if (*at == ' ' && !in_brackets && at[1] != '[' && at[1] != '(')
            return at;
    }
    return NULL;
}

bool dn_next_cell(dn_slice *rest, char separator, dn_slice *cell)
{
    if (!rest->text)
        return false;
    const char *at = rest->text, *end = at + rest->length;
    while (at < end && *at == ' ')
        at++;
    if (at == end && separator == ' ')
        return false;
    const char *close = at < end && *at == '"' ? closing_quote(at) : NULL;
    if (close && close >= end)
        close = NULL;
    const char *from = close ? close : at;
    const char *next =
        separator == ' ' ? next_space(from, end) : memchr(from, separator, (size_t)(end - from));
    const char *stop = next ? next : end;
    if (close && dn_slice_trimmed((dn_slice){close + 1, (size_t)(stop - close - 1)}).length == 0) {
        at++;
        stop = close;
    }
    *cell = dn_slice_trimmed((dn_slice){at, (size_t)(stop - at)});
    *rest = next ? (dn_slice){next + 1, (size_t)(end - next - 1)} : (dn_slice){NULL, 0};
    return true;
}

static size_t comment_mark_length(dn_slice line)
{
    const char *at = line.text + strspn(line.text, " ");
    size_t code = *at == '#' ? strspn(at + 1, "ADEFILMNRUV/0") : 0; /* a spreadsheet's #N/A or #DIV/0! */
    bool is_cell = code >= 3 && (at[1 + code] == '!' || at[2] == '/');
    size_t marks = is_cell ? 0 : strncmp(at, "//", 2) == 0 ? 2 : strspn(at, "#%");
    return marks ? (size_t)(at - line.text) + marks : 0;
}

static bool is_comment(dn_slice line)
{
    return comment_mark_length(line) > 0 || strncmp(line.text, "\"#", 2) == 0;
}

/* NumPy and rostopic write the header as a comment. */
static dn_slice uncommented(dn_slice line)
{
    size_t marks = comment_mark_length(line);
    return (dn_slice){line.text + marks, line.length - marks};
}

typedef struct census {
    int cells, values, units;
} census;

static census count_cells(dn_slice line, char separator)
{
    census found = {0};
    dn_log_cell value;
    for (dn_slice cell; found.cells <= DN_MAX_LOG_COLUMNS && dn_next_cell(&line, separator, &cell);
         found.cells++)
        if ((dn_cell_number(cell, 0, &value) && !isnan(value.rest)) || dn_cell_datetime(cell, &value))
            found.values++;
        else
            found.units += dn_unit_of(cell).quantity > DN_QUANTITY_PLAIN;
    return found;
}

static bool is_data(dn_slice line, char separator)
{
    census found = is_comment(line) ? (census){0} : count_cells(line, separator);
    return found.cells >= 2 && found.values > 0 && found.values >= found.units;
}

static bool is_near_start(const dn_log_lines *lines, int index)
{
    return index < lines->count && index < MAX_TITLE_LINES &&
           lines->items[index].text.text - lines->items[0].text.text < MAX_TITLE_BYTES;
}

/* Returns the first row of data under a header at `index`, or -1. */
static int data_below(const dn_log_lines *lines, int index, char separator)
{
    for (int i = index + 1, subheads = 0; is_near_start(lines, i) && subheads <= MAX_SUBHEADS; i++) {
        if (is_data(lines->items[i].text, separator))
            return i;
        subheads += !is_comment(lines->items[i].text);
    }
    return -1;
}

typedef struct layout {
    int header, first_row; /* among the lines, or -1 */
    char separator;
} layout;

static layout find_header(const dn_log_table *table, const dn_log_lines *lines, dn_heading_test is_known,
                          const void *argument)
{
    layout best = {-1, -1, 0};
    int best_score = 0, number_lines = 0;
    for (int i = 0; is_near_start(lines, i) && number_lines < MAX_NUMBER_LINES; i++) {
        dn_slice line = uncommented(lines->items[i].text);
        bool has_numbers = false;
        dn_poll(table->context);
        for (const char *separator = separators; *separator; separator++) {
            if (!memchr(line.text, *separator, line.length))
                continue;
            census found = count_cells(line, *separator);
            if (found.cells > DN_MAX_LOG_COLUMNS)
                dn_fail(table->context, DN_LIMIT_EXCEEDED,
                        "%s: line %d: more than %d columns; export only those of the grasp", table->name,
                        lines->items[i].number, DN_MAX_LOG_COLUMNS);
            has_numbers |= found.values > 1;
            if (found.cells < 2 || 2 * found.values >= found.cells)
                continue;
            int known = 0;
            for (dn_slice rest = line, cell; dn_next_cell(&rest, *separator, &cell);)
                known += is_known(cell, argument);
            if (known < 2 && found.values > 0)
                continue;
            int score =
                8 * known + 4 * (found.units < found.cells) + 2 * !is_comment(lines->items[i].text) + 1;
            int row = score > best_score ? data_below(lines, i, *separator) : -1;
            if (row >= 0 &&
                (known > 1 || count_cells(lines->items[row].text, *separator).cells == found.cells)) {
                best = (layout){i, row, *separator};
                best_score = score;
            }
            if (row >= 0 && known > 1)
                break;
        }
        number_lines += has_numbers;
        if (has_numbers && best_score > 8 * 2 && i > best.first_row + MAX_SUBHEADS)
            break;
    }
    return best;
}

static layout find_bare_data(const dn_log_table *table, const dn_log_lines *lines)
{
    for (int i = 0; is_near_start(lines, i); i++)
        for (const char *separator = separators; *separator; separator++)
            if (is_data(lines->items[i].text, *separator) &&
                count_cells(lines->items[i].text, *separator).values > 1)
                return (layout){-1, i, *separator};
    dn_log_fail(table,
                "%s; give a header such as time [s],fz [N] with rows of numbers under it, parted by commas, "
                "semicolons or tabs",
                lines->count ? "no rows of numbers" : "the file is empty");
}

/* Copies a cell as UTF-8, with doubled quotes made single and full-width brackets narrow. */
static char *copy_cell(dn_context *context, dn_slice cell)
{
    char *copy = DN_NEW(context, char, cell.length + 1), *out = copy;
    for (size_t i = 0; i < cell.length; i++) {
        if (i + 2 < cell.length && memcmp(cell.text + i, "\xEF\xBC", 2) == 0 &&
            (unsigned char)cell.text[i + 2] > 0x80) {
            i += 2;
            *out++ = (char)((unsigned char)cell.text[i] - 0x60);
            continue;
        }
        *out++ = cell.text[i];
        i += cell.text[i] == '"' && i + 1 < cell.length && cell.text[i + 1] == '"';
    }
    char *text = dn_name_as_utf8(context, copy);
    char *tight = dn_format(context, "%s", text);
    dn_release(context, copy);
    dn_release(context, text);
    return tight;
}

static void read_headings(dn_log_table *table, dn_slice line)
{
    dn_slice cell, name, unit;
    for (dn_log_column *column = table->columns; column < table->columns + table->column_count; column++) {
        column->heading = dn_next_cell(&line, table->separator, &cell) ? copy_cell(table->context, cell) : "";
        dn_split_heading(dn_slice_of(column->heading + (*column->heading == '\'')), &name, &unit);
        column->name = dn_format(table->context, "%.*s", (int)name.length, name.text);
        column->unit_text = dn_format(table->context, "%.*s", (int)unit.length, unit.text);
        column->unit = dn_unit_of(unit);
    }
}

/* Returns false if the line is not a row of units. */
static bool read_units(dn_log_table *table, dn_log_line line)
{
    dn_slice rest = uncommented(line.text), cell;
    census found = count_cells(rest, table->separator);
    if (found.units == 0 || (is_comment(line.text) && found.cells != table->column_count))
        return false;
    for (int i = 0; i < table->column_count && dn_next_cell(&rest, table->separator, &cell); i++) {
        dn_log_column *column = &table->columns[i];
        const char *text = copy_cell(table->context, cell);
        dn_unit unit = dn_unit_of(dn_slice_of(text)), stated = column->unit;
        if (stated.quantity > DN_QUANTITY_PLAIN && unit.quantity > DN_QUANTITY_PLAIN &&
            unit.size != stated.size) {
            unit.quantity = DN_QUANTITY_UNKNOWN;

            text = dn_format(table->context, "%s, or %s", column->unit_text, text);
        } else if (stated.quantity > DN_QUANTITY_PLAIN && unit.quantity <= DN_QUANTITY_PLAIN)
            continue;
        column->unit_text = text;
        column->unit = (dn_unit){unit.quantity, unit.size, unit.datum ? unit.datum : stated.datum};
    }
    return true;
}

void dn_log_table_load(dn_log_table *table, const char *path, dn_heading_test is_known, const void *argument)
{
    const char *text = read_text(table, path);
    dn_log_lines lines = split_lines(table, text);
    layout found = find_header(table, &lines, is_known, argument);
    if (found.header < 0)
        found = find_bare_data(table, &lines);
    else
        table->header = lines.items[found.header];
    table->separator = found.separator;
    dn_slice header = found.header < 0 ? (dn_slice){NULL, 0} : uncommented(table->header.text);
    table->column_count =
        count_cells(header.text ? header : lines.items[found.first_row].text, found.separator).cells;
    table->columns = DN_NEW(table->context, dn_log_column, table->column_count);
    read_headings(table, header);
    for (int i = 0; i < lines.count; i++) {
        dn_log_line line = lines.items[i];
        bool is_subhead = header.text && i > found.header && i < found.first_row;
        if (i == found.header || (is_subhead && read_units(table, line)))
            continue;
        if (is_subhead && !is_comment(line.text))
            dn_log_warn(table, "line %d is left out: it has neither units nor numbers", line.number);
        if (i < found.first_row || is_comment(line.text))
            DN_PUSH(table->context, table->remarks, line);
        else
            DN_PUSH(table->context, table->rows, line);
    }
    dn_release(table->context, lines.items);
}
