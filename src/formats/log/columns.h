/* Maps the columns of a log to their roles. */
#ifndef DN_FORMATS_LOG_COLUMNS_H
#define DN_FORMATS_LOG_COLUMNS_H

#include "formats/log/file.h"
#include "formats/log/names.h"
#include "formats/log/table.h"

typedef struct dn_log_columns {
    dn_log_table table;
    dn_log_column *of[DN_ROLE_COUNT]; /* NULL where the log has none */
    bool is_trace;
    bool is_unnamed_pressure; /* its one column of values does not say what it holds */
} dn_log_columns;

/* Loads the table, gives its columns their roles and reads their cells. */
void dn_log_columns_read(dn_log_columns *log, const char *path, const dn_log_hints *hints);

/* Returns the flag that states a column's unit, for messages. */
const char *dn_unit_flag(const dn_log_columns *log, int role, const char *unit);

#endif
