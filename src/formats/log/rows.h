/* Parses the cells of a table's rows, and infers the decimal separator. */
#ifndef DN_FORMATS_LOG_ROWS_H
#define DN_FORMATS_LOG_ROWS_H

#include "formats/log/table.h"

/* Fills the values of each column that has a kind, and keeps only the rows that have a time. */
void dn_log_table_read(dn_log_table *table, int time_column);

#endif
