/* Finds one gripper and one carton among the columns of a trace, which may have been reordered or thinned. */
#ifndef DN_FORMATS_LOG_TRACE_H
#define DN_FORMATS_LOG_TRACE_H

#include "formats/log/file.h"
#include "formats/log/names.h"
#include "formats/log/table.h"

/* If the table is a trace, gives the meanings of the columns of its objects and returns true. */
bool dn_find_trace_columns(const dn_log_table *table, const dn_log_hints *hints, dn_column_class *classes,
                           bool *is_settled);

#endif
