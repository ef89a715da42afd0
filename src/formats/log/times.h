/* Sorts a log's rows by time, and merges those that share a timestamp. */
#ifndef DN_FORMATS_LOG_TIMES_H
#define DN_FORMATS_LOG_TIMES_H

#include "formats/log/columns.h"

typedef struct dn_log_clock {
    double unit;  /* of the time column, s */
    double start; /* what was taken off the times, besides the table's origin, s */
} dn_log_clock;

dn_log_clock dn_log_extract_times(dn_log_columns *log, dn_log *result);

/* Sorts the values in place. */
double dn_median(double *values, int count);

#endif
