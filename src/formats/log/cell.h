/* Parses one cell of a log: a number, a timestamp or a state. No locale is consulted. */
#ifndef DN_FORMATS_LOG_CELL_H
#define DN_FORMATS_LOG_CELL_H

#include "formats/mesh/text.h"

typedef struct dn_log_cell {
    /* The value is their sum. Only large numbers have a whole part, so that epoch times keep every digit. */
    int64_t whole;
    double rest;
    char mark;         /* the decimal mark that it shows, or 0 */
    bool is_ambiguous; /* as in 1,234, where the mark may as well part thousands */
    bool is_datetime;  /* a date or a time of day, in seconds */
} dn_log_cell;

/* Returns the text without the blanks around it. */
dn_slice dn_slice_trimmed(dn_slice word);
dn_slice dn_slice_of(const char *text);

/* Returns whether it is one of `names`, which are in lower case with spaces between them. */
bool dn_slice_among(dn_slice word, const char *names);

/* Each returns false if the text is something else. A number is NaN where the cell says that it has none.
 * `thousands` is the mark known to part thousands, or 0. */
bool dn_cell_number(dn_slice text, char thousands, dn_log_cell *cell);
bool dn_cell_datetime(dn_slice text, dn_log_cell *cell);
bool dn_cell_state(dn_slice text, dn_log_cell *cell);

#endif
