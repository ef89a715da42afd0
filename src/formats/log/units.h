/* Parses the units in a log's headings. */
#ifndef DN_FORMATS_LOG_UNITS_H
#define DN_FORMATS_LOG_UNITS_H

#include "formats/log/cell.h"

typedef enum dn_quantity {
    DN_QUANTITY_UNSTATED,
    DN_QUANTITY_UNKNOWN,
    DN_QUANTITY_PLAIN,
    DN_QUANTITY_TIME,
    DN_QUANTITY_LENGTH,
    DN_QUANTITY_ANGLE,
    DN_QUANTITY_FORCE,
    DN_QUANTITY_TORQUE,
    DN_QUANTITY_PRESSURE
} dn_quantity;

/* A pressure is measured from one of these references. */
typedef enum dn_pressure_datum {
    DN_DATUM_UNSTATED,
    DN_DATUM_ABSOLUTE,
    DN_DATUM_GAUGE, /* the atmosphere, upwards */
    DN_DATUM_VACUUM /* the atmosphere, downwards */
} dn_pressure_datum;

typedef struct dn_unit {
    dn_quantity quantity;
    double size; /* in SI units */
    dn_pressure_datum datum;
} dn_unit;

/* Ignores case, brackets and the signs of a product. */
dn_unit dn_unit_of(dn_slice text);
dn_pressure_datum dn_datum_of(dn_slice word);

/* Returns a list for messages, as in "N, kN, mN, lbf or kgf". */
const char *dn_units_of(dn_quantity quantity);

/* Divides where that is exact: 60 / 1000 is the double nearest to 0.06, and 60 * 0.001 need not be. */
void dn_scale_values(double *values, int count, double size);

/* Splits Fz [N], p (kPa), x_mm, t/ms and their like. `unit` is empty if there is none. */
void dn_split_heading(dn_slice heading, dn_slice *name, dn_slice *unit);

/* Reads a number with or without a unit after it, and does not convert it. Returns false if there is no
 * number. */
bool dn_read_measure(dn_slice text, dn_log_cell *number, dn_unit *unit);

#endif
