#include "formats/log/units.h"

#include <string.h>

#define POUND_FORCE 4.4482216152605

enum {
    MAX_UNIT_BYTES = 32
};

static const struct {
    const char *names;
    dn_quantity quantity;
    double size;
} units[] = {
    {"1 0/1 bool boolean flag count", DN_QUANTITY_PLAIN, 1},
    {"s sec secs second seconds", DN_QUANTITY_TIME, 1},
    {"ms msec millis milliseconds", DN_QUANTITY_TIME, 1e-3},
    {"us usec micros microseconds", DN_QUANTITY_TIME, 1e-6},
    {"ns nsec nsecs nanos nanosec nanoseconds", DN_QUANTITY_TIME, 1e-9},
    {"min minutes", DN_QUANTITY_TIME, 60},
    {"h hours", DN_QUANTITY_TIME, 3600},
    {"day days", DN_QUANTITY_TIME, 86400},
    {"m metre metres meter meters", DN_QUANTITY_LENGTH, 1},
    {"cm", DN_QUANTITY_LENGTH, 1e-2},
    {"mm", DN_QUANTITY_LENGTH, 1e-3},
    {"um", DN_QUANTITY_LENGTH, 1e-6},
    {"in inch inches", DN_QUANTITY_LENGTH, 0.0254},
    {"ft", DN_QUANTITY_LENGTH, 0.3048},
    {"rad radian radians", DN_QUANTITY_ANGLE, 1},
    {"mrad", DN_QUANTITY_ANGLE, 1e-3},
    {"deg degree degrees \xC2\xB0 \xC2\xBA", DN_QUANTITY_ANGLE, DN_PI / 180},
    {"n newton newtons", DN_QUANTITY_FORCE, 1},
    {"kn", DN_QUANTITY_FORCE, 1e3},
    {"mn", DN_QUANTITY_FORCE, 1e-3},
    {"lbf lb lbs", DN_QUANTITY_FORCE, POUND_FORCE},
    {"kgf", DN_QUANTITY_FORCE, 9.80665},
    {"nm", DN_QUANTITY_TORQUE, 1},
    {"ncm", DN_QUANTITY_TORQUE, 1e-2},
    {"nmm mnm", DN_QUANTITY_TORQUE, 1e-3},
    {"lbfin inlbf lbin inlb", DN_QUANTITY_TORQUE, POUND_FORCE * 0.0254},
    {"lbfft ftlbf lbft ftlb", DN_QUANTITY_TORQUE, POUND_FORCE * 0.3048},
    {"pa", DN_QUANTITY_PRESSURE, 1},
    {"hpa mbar", DN_QUANTITY_PRESSURE, 1e2},
    {"kpa", DN_QUANTITY_PRESSURE, 1e3},
    {"mpa", DN_QUANTITY_PRESSURE, 1e6},
    {"bar", DN_QUANTITY_PRESSURE, 1e5},
    {"atm", DN_QUANTITY_PRESSURE, 101325},
    {"psi", DN_QUANTITY_PRESSURE, POUND_FORCE / (0.0254 * 0.0254)},
    {"mmhg torr", DN_QUANTITY_PRESSURE, 101325.0 / 760},
    {"inhg", DN_QUANTITY_PRESSURE, 3386.389},
};

const char *dn_units_of(dn_quantity quantity)
{
    static const char *const lists[] = {[DN_QUANTITY_PLAIN] = "-",
                                        [DN_QUANTITY_TIME] = "s, ms, us, ns, min, h or days",
                                        [DN_QUANTITY_LENGTH] = "m, cm, mm, um, in or ft",
                                        [DN_QUANTITY_ANGLE] = "deg, rad or mrad",
                                        [DN_QUANTITY_FORCE] = "N, kN, mN, lbf or kgf",
                                        [DN_QUANTITY_TORQUE] = "N m, N cm, N mm, lbf in or lbf ft",
                                        [DN_QUANTITY_PRESSURE] =
                                            "Pa, hPa, kPa, MPa, mbar, bar, atm, psi, mmHg or inHg"};
    return lists[quantity];
}

dn_pressure_datum dn_datum_of(dn_slice word)
{
    return dn_slice_among(word, "abs absolute")              ? DN_DATUM_ABSOLUTE
           : dn_slice_among(word, "gauge gage rel relative") ? DN_DATUM_GAUGE
           : dn_slice_among(word, "vac vacuum")              ? DN_DATUM_VACUUM
                                                             : DN_DATUM_UNSTATED;
}

static dn_unit find_unit(dn_slice word)
{
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (dn_slice_among(word, units[i].names))
            return (dn_unit){units[i].quantity, units[i].size, DN_DATUM_UNSTATED};
    return (dn_unit){DN_QUANTITY_UNKNOWN, 1, DN_DATUM_UNSTATED};
}

dn_unit dn_unit_of(dn_slice text)
{
    char letters[MAX_UNIT_BYTES];
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *at = text.text + i;
        size_t left = text.length - i;
        if (count == MAX_UNIT_BYTES)
            return (dn_unit){DN_QUANTITY_UNKNOWN, 1, DN_DATUM_UNSTATED};
        if (left >= 2 && (!memcmp(at, "\xC2\xB5", 2) || !memcmp(at, "\xCE\xBC", 2))) {
            letters[count++] = 'u';
            i++;
        } else if (left >= 2 && (!memcmp(at, "\xC2\xB7", 2) || !memcmp(at, "\xC2\xA0", 2)))
            i++;
        else if (left >= 3 && !memcmp(at, "\xE2\x8B\x85", 3))
            i += 2;
        else if (!strchr(" \t\r\n*.,_-[](){}", *at))
            letters[count++] = *at;
    }
    dn_slice word = {letters, count};
    if (count == 0 || dn_datum_of(word))
        return (dn_unit){DN_QUANTITY_UNSTATED, 1, dn_datum_of(word)};
    dn_unit unit = find_unit(word);
    for (size_t length = 2; unit.quantity == DN_QUANTITY_UNKNOWN && length < count; length++) {
        dn_slice rest = {letters + length, count - length};
        dn_pressure_datum datum = dn_slice_is(rest, "a")   ? DN_DATUM_ABSOLUTE
                                  : dn_slice_is(rest, "g") ? DN_DATUM_GAUGE
                                                           : dn_datum_of(rest);
        dn_unit start = datum ? find_unit((dn_slice){letters, length}) : unit;
        if (start.quantity == DN_QUANTITY_PRESSURE)
            unit = (dn_unit){start.quantity, start.size, datum};
    }
    return unit;
}

void dn_scale_values(double *values, int count, double size)
{
    double divisor = round(1 / size);
    bool divides = fabs(divisor) > 1 && 1 / divisor == size;
    for (int i = 0; i < count; i++)
        values[i] = divides ? values[i] / divisor : values[i] * size;
}

/* Returns where the bracket that ends the heading opens, or 0. An index, as in force[2], is no unit. */
static size_t last_bracket(dn_slice heading)
{
    const char *closers = ")]}",
               *kind = heading.length ? strchr(closers, heading.text[heading.length - 1]) : NULL;
    for (size_t i = heading.length, depth = 0; kind && i-- > 0;) {
        depth += heading.text[i] == *kind;
        if (heading.text[i] == "([{"[kind - closers] && --depth == 0) {
            dn_slice inside = {heading.text + i + 1, heading.length - i - 2};
            bool is_index = inside.length > 0 && strspn(inside.text, "0123456789") == inside.length;
            return (is_index && heading.text[i - (i > 0)] != ' ') || dn_slice_among(inside, "x y z w") ? 0
                                                                                                       : i;
        }
    }
    return 0;
}

/* Finds a known unit that starts after the character at `index`, and ends with the heading or its bracket. */
static bool find_unit_after(dn_slice heading, size_t index, dn_slice *unit)
{
    char mark = heading.text[index];
    if (!strchr(" _/,.-\n([", mark))
        return false;
    *unit = (dn_slice){heading.text + index + 1, heading.length - index - 1};
    const char *close =
        mark == '(' || mark == '[' ? memchr(unit->text, mark == '(' ? ')' : ']', unit->length) : NULL;
    if (close && dn_unit_of(*unit).quantity <= DN_QUANTITY_PLAIN)
        unit->length = (size_t)(close - unit->text);
    return dn_unit_of(*unit).quantity > DN_QUANTITY_PLAIN;
}

void dn_split_heading(dn_slice heading, dn_slice *name, dn_slice *unit)
{
    heading = dn_slice_trimmed(heading);
    size_t open = last_bracket(heading), end = open ? open : heading.length;
    dn_slice last = open ? (dn_slice){heading.text + open + 1, heading.length - open - 2} : (dn_slice){"", 0};
    dn_unit stated = dn_unit_of(last);
    bool is_settled = open && stated.quantity != DN_QUANTITY_UNKNOWN && (stated.quantity || !stated.datum);
    size_t cut = is_settled ? end : heading.length > MAX_UNIT_BYTES ? heading.length - MAX_UNIT_BYTES : 1;
    while (cut < end && !find_unit_after(heading, cut, unit))
        cut++;
    if (cut >= end) {
        *unit = last;
        cut = end;
    }
    *name = dn_slice_trimmed((dn_slice){heading.text, cut});
}

bool dn_read_measure(dn_slice text, dn_log_cell *number, dn_unit *unit)
{
    text = dn_slice_trimmed(text);
    for (size_t length = text.length < 64 ? text.length : 0; length > 0; length--)
        if (dn_cell_number((dn_slice){text.text, length}, 0, number) && !isnan(number->rest)) {
            *unit = dn_unit_of((dn_slice){text.text + length, text.length - length});
            return true;
        }
    return false;
}
