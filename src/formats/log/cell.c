#include "formats/log/cell.h"

#include "core/base/ascii.h"

#include <string.h>

enum {
    MAX_NUMBER_BYTES = 64
};

static bool starts_with(const char *at, const char *end, const char *start)
{
    return (size_t)(end - at) >= strlen(start) && memcmp(at, start, strlen(start)) == 0;
}

dn_slice dn_slice_of(const char *text)
{
    return (dn_slice){text, strlen(text)};
}

dn_slice dn_slice_trimmed(dn_slice word)
{
    const char *at = word.text, *end = at + word.length;
    while (at < end && ((unsigned char)*at <= ' ' || starts_with(at, end, "\xC2\xA0")))
        at += *at == '\xC2' ? 2 : 1;
    while (at < end &&
           ((unsigned char)end[-1] <= ' ' || (end - at > 1 && starts_with(end - 2, end, "\xC2\xA0"))))
        end -= end[-1] == '\xA0' ? 2 : 1;
    return (dn_slice){at, (size_t)(end - at)};
}

bool dn_slice_among(dn_slice word, const char *names)
{
    while (*names) {
        size_t length = strcspn(names, " "), same = 0;
        while (length == word.length && same < length && dn_lower_case(word.text[same]) == names[same])
            same++;
        if (same == length)
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

static size_t count_digits(const char *at)
{
    size_t count = 0;
    while (dn_is_digit(at[count]))
        count++;
    return count;
}

static bool read_plain(const char *text, const char *end, dn_log_cell *cell)
{
    *cell = (dn_log_cell){0};
    if (dn_parse_number(text, &cell->rest, &cell->mark) != end || !isfinite(cell->rest))
        return false;
    const char *first = text + (*text == '-' || *text == '+');
    size_t digits = count_digits(first);
    const char *after = first + digits;
    size_t decimals = cell->mark ? count_digits(after + 1) : 0;
    bool has_exponent = after + (cell->mark != 0) + decimals != end;
    cell->is_ambiguous = decimals == 3 && digits >= 1 && digits <= 3 && *first != '0' && !has_exponent;
    if (cell->rest >= 1e6 && cell->rest < 9e18 && !has_exponent) {
        for (; first < after; first++)
            cell->whole = 10 * cell->whole + (*first - '0');
        cell->rest = 0;
        if (decimals > 0)
            dn_parse_number(after, &cell->rest, &cell->mark);
    }
    return true;
}

/* Returns the length of a mark at `at` that can only be a thousands separator: a space, or an apostrophe. */
static size_t spacer_length(const char *at, const char *end)
{
    static const char *const spacers[] = {
        " ", "'", "\xA0", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < sizeof spacers / sizeof *spacers; i++)
        if (starts_with(at, end, spacers[i]))
            return strlen(spacers[i]);
    return 0;
}

/* Reads 1,234.5, 1.234.567, 1 234,5 and a typographic minus. */
static bool read_typeset(dn_slice text, char thousands, dn_log_cell *cell)
{
    const char *at = text.text, *end = at + text.length;
    if (text.length >= MAX_NUMBER_BYTES)
        return false;
    char plain[MAX_NUMBER_BYTES], *out = plain, parted_by = 0;
    at += *at == '\''; /* a spreadsheet's guard */
    if (starts_with(at, end, "\xE2\x88\x92") || starts_with(at, end, "\xE2\x80\x93")) {
        *out++ = '-';
        at += 3;
    } else if (at < end && (*at == '-' || *at == '+'))
        *out++ = *at++;
    size_t lead = count_digits(at);
    bool may_group = lead >= 1 && lead <= 3 && *at != '0';
    for (; at < end && dn_is_digit(*at); at++)
        *out++ = *at;
    while (may_group && at < end) {
        size_t skip = spacer_length(at, end);
        if ((*at == '.' || *at == ',') && count_digits(at + 1) == 3) {
            bool is_followed = at + 4 < end && (at[4] == '.' || at[4] == ',');
            skip = parted_by ? *at == parted_by : *at == thousands || is_followed;
        }
        if (skip == 0 || at + skip + 3 > end || count_digits(at + skip) != 3)
            break;
        parted_by = *at;
        memcpy(out, at + skip, 3);
        out += 3;
        at += skip + 3;
    }
    memcpy(out, at, (size_t)(end - at));
    out += end - at;
    *out = 0;
    if (!read_plain(plain, out, cell) || (parted_by && cell->mark == parted_by))
        return false;
    if (parted_by == '.' || parted_by == ',')
        cell->mark = parted_by == '.' ? ',' : '.';
    return true;
}

bool dn_cell_number(dn_slice text, char thousands, dn_log_cell *cell)
{
    if (text.length > 0 && text.length < MAX_NUMBER_BYTES) {
        char alone[MAX_NUMBER_BYTES]; /* or the separator after it would pass for a decimal comma */
        memcpy(alone, text.text, text.length);
        alone[text.length] = 0;
        if (read_plain(alone, alone + text.length, cell) && !(cell->is_ambiguous && cell->mark == thousands))
            return true;
        if (read_typeset((dn_slice){alone, text.length}, thousands, cell))
            return true;
    }
    *cell = (dn_log_cell){.rest = NAN};
    return text.length == 0 ||
           dn_slice_among(
               text, "nan -nan +nan -nan(ind) na n/a n.a. #n/a #nv null none nil - -- --- ? \\n <na> nat "
                     "\xE2\x80\x93 \xE2\x80\x94");
}

/* Reads `min_digits` to `max_digits` digits, and moves past them. Returns -1 if they are not there. */
static int take_digits(const char **at, size_t min_digits, size_t max_digits)
{
    size_t count = count_digits(*at);
    if (count < min_digits || count > max_digits)
        return -1;
    int value = 0;
    for (; count > 0; count--)
        value = 10 * value + (*(*at)++ - '0');
    return value;
}

/* Returns the days since 1970. Years start in March, so that the leap day comes last. */
static int64_t day_number(int year, int month, int day)
{
    year -= month < 3;
    return 365 * (int64_t)year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
           day - 719469;
}

/* A date that does not start with its year has no sure order, and counts as day 0. */
static bool take_date(const char **at, int64_t *days)
{
    size_t lead = count_digits(*at);
    char joint = (*at)[lead];
    if (joint != '-' && joint != '/' && joint != '.')
        return true;
    int parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = take_digits(at, 1, 4);
        if (parts[i] < 0 || !**at || !(i < 2 ? **at == joint : strchr("T _,", **at) != NULL))
            return false;
        ++*at;
    }
    *at += strspn(*at, " ");
    *days = lead == 4 ? day_number(parts[0], parts[1], parts[2]) : 0;
    return lead != 4 || (parts[1] >= 1 && parts[1] <= 12 && parts[2] >= 1 && parts[2] <= 31);
}

/* Reads a time zone as seconds ahead of UTC. */
static bool read_zone(const char *at, int *ahead)
{
    *ahead = 0;
    if (*at != '+' && *at != '-')
        return !*at || dn_slice_among(dn_slice_of(at), "z utc gmt");
    int sign = *at++ == '-' ? -1 : 1, hours = take_digits(&at, 2, 4), minutes = 0;
    if (*at == ':') {
        at++;
        minutes = take_digits(&at, 2, 2);
    } else if (at[-3] != '+' && at[-3] != '-') {
        minutes = hours % 100;
        hours /= 100;
    }
    *ahead = sign * (3600 * hours + 60 * minutes);
    return hours >= 0 && minutes >= 0 && !*at;
}

bool dn_cell_datetime(dn_slice text, dn_log_cell *cell)
{
    if (text.length >= MAX_NUMBER_BYTES || !memchr(text.text, ':', text.length))
        return false;
    char alone[MAX_NUMBER_BYTES + 4] = {0}, mark;
    memcpy(alone + 3, text.text, text.length);
    const char *at = alone + 3;
    int64_t days = 0;
    *cell = (dn_log_cell){.is_datetime = true};
    if (!take_date(&at, &days))
        return false;
    bool has_date = at != alone + 3;
    int parts[3] = {take_digits(&at, 1, 2)}, count = 1, ahead = 0;
    while (count < 3 && *at == ':') {
        at++;
        parts[count] = take_digits(&at, 2, 2);
        if (parts[count] < 0 || parts[count++] > 60)
            return false;
    }
    if ((*at == '.' || *at == ',') && dn_is_digit(at[1]))
        at = dn_parse_number(at, &cell->rest, &mark);
    at += *at == ' ';
    if (parts[0] < 0 || count < 2 || !(cell->rest < 1))
        return false;
    if (dn_slice_among(dn_slice_of(at), "am pm"))
        parts[0] = parts[0] % 12 + (*at == 'p' || *at == 'P' ? 12 : 0);
    else if (!read_zone(at, &ahead))
        return false;
    bool is_minutes = count == 2 && !has_date; /* as a spreadsheet shows 12:34.5 */
    cell->whole = is_minutes ? 60 * parts[0] + parts[1]
                             : 86400 * days + 3600 * parts[0] + 60 * parts[1] + parts[2] - ahead;
    return true;
}

bool dn_cell_state(dn_slice text, dn_log_cell *cell)
{
    bool is_true = dn_slice_among(text, "true t yes y on wahr vrai verdadero");
    *cell = (dn_log_cell){.rest = is_true};
    return is_true || dn_slice_among(text, "false f no n off falsch faux falso");
}
