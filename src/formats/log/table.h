/* Splits a log into a CSV table: its separator, its header, its rows and its cells. */
#ifndef DN_FORMATS_LOG_TABLE_H
#define DN_FORMATS_LOG_TABLE_H

#include "core/base/text.h"
#include "formats/log/units.h"

enum {
    DN_MAX_LOG_BYTES = 1 << 28,
    DN_MAX_LOG_LINES = 2000000,
    DN_MAX_LOG_COLUMNS = 16384,
    DN_MAX_LOG_VALUES = 40000000 /* rows times the columns that are read */
};

typedef struct dn_log_line {
    dn_slice text;
    int number;
} dn_log_line;

typedef DN_LIST(dn_log_line) dn_log_lines;

typedef enum dn_cell_kind {
    DN_CELLS_UNREAD,
    DN_CELLS_TIME,
    DN_CELLS_NUMBER,
    DN_CELLS_STATE
} dn_cell_kind;

typedef struct dn_log_column {
    const char *heading; /* as written */
    const char *name, *unit_text;
    dn_unit unit;
    bool is_flipped;
    dn_cell_kind kind;
    double *values; /* as written, or NaN; times are less the table's `origin` */
} dn_log_column;

typedef struct dn_log_table {
    dn_context *context;
    const char *name;
    dn_texts *notes;

    char separator;
    dn_log_line header; /* of length 0 if there is none */
    dn_log_column *columns;
    int column_count;
    dn_log_lines rows, remarks; /* remarks are titles, comments and footers */
    bool ends_in_mid_line;

    int64_t origin;
    bool has_datetimes; /* times are dates or times of day */
} dn_log_table;

/* The header is the row with the most headings that `is_known` accepts. */
typedef bool (*dn_heading_test)(dn_slice heading, const void *argument);
void dn_log_table_load(dn_log_table *table, const char *path, dn_heading_test is_known, const void *argument);

/* Takes the next cell off the front of `rest`, without quotes and blanks. Returns false when none is left. */
bool dn_next_cell(dn_slice *rest, char separator, dn_slice *cell);

/* Both messages start with the file's name. */
_Noreturn void dn_log_fail(const dn_log_table *table, const char *format, ...) DN_PRINTF(2);
void dn_log_warn(const dn_log_table *table, const char *format, ...) DN_PRINTF(2);

/* These return text for messages: an excerpt that is fit for a terminal, and `column 3 ("Fz")`. */
const char *dn_log_quote(dn_context *context, dn_slice text);
const char *dn_log_column_label(const dn_log_table *table, const dn_log_column *column);

#endif
