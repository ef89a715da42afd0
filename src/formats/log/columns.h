/* Which column of a log holds what. */
#ifndef DN_FORMATS_LOG_COLUMNS_H
#define DN_FORMATS_LOG_COLUMNS_H

#include "formats/log/file.h"
#include "formats/log/table.h"

/* The parts of a pose, from DN_ROLE_TOOL or DN_ROLE_CARTON. */
enum {
    DN_POSE_POSITION = 0,
    DN_POSE_QUATERNION = 3,
    DN_POSE_ANGLES = 7,
    DN_POSE_ROTATION_VECTOR = 10,
    DN_POSE_PARTS = 13
};

enum {
    DN_ROLE_NONE = -1,
    DN_ROLE_TIME,
    DN_ROLE_NANOSECONDS, /* of a stamp in two columns */
    DN_ROLE_TOOL,
    DN_ROLE_CARTON = DN_ROLE_TOOL + DN_POSE_PARTS,
    DN_ROLE_FORCE = DN_ROLE_CARTON + DN_POSE_PARTS,
    DN_ROLE_TORQUE = DN_ROLE_FORCE + 3,
    DN_ROLE_VALVE = DN_ROLE_TORQUE + 3,
    DN_ROLE_HELD,
    DN_ROLE_LOST,
    DN_ROLE_MANIFOLD,
    DN_ROLE_CUP,
    DN_ROLE_COUNT = DN_ROLE_CUP + 1024
};

/* As --column names it. */
const char *dn_role_name(dn_context *context, int role);
int dn_role_named(dn_word name);
dn_quantity dn_role_quantity(int role);

typedef struct dn_column_meaning {
    int role;
    int doubt; /* of two columns for one role, the lesser is read */
    bool has_strange_words, is_numbered;
    dn_datum datum;
} dn_column_meaning;

/* Of a heading without its unit. */
dn_column_meaning dn_meaning_of(dn_word name);

typedef struct dn_log_columns {
    dn_log_table table;
    dn_log_column *of[DN_ROLE_COUNT]; /* NULL where the log has none */
    bool is_trace;
    bool is_unnamed_pressure; /* its one column of values does not say what it holds */
} dn_log_columns;

/* Loads the table, gives its columns their roles and reads their cells. */
void dn_log_columns_read(dn_log_columns *log, const char *path, const dn_log_hints *hints);

/* If the table is a trace, gives the meanings of the columns of its objects and returns true. */
bool dn_find_trace_columns(const dn_log_table *table, const dn_log_hints *hints, dn_column_meaning *meanings,
                           bool *is_settled);

/* The flag that states a column's unit, for messages. */
const char *dn_unit_flag(const dn_log_columns *log, int role, const char *unit);

/* The steps from cells to a dn_log, in their order. */
typedef struct dn_log_clock {
    double unit;  /* of the time column, s */
    double start; /* what was taken off the times, besides the table's origin, s */
} dn_log_clock;

dn_log_clock dn_log_take_times(dn_log_columns *log, dn_log *result);
void dn_log_take_pressures(dn_log_columns *log, const char *atmosphere);
void dn_log_take_poses(dn_log_columns *log, dn_log *result);
void dn_log_take_outcome(const dn_log_columns *log, dn_log_clock clock, dn_log *result);

/* Reorders the values. */
double dn_median(double *values, int count);

#endif
