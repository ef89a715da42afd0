#include "formats/mesh/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIGITS = 40, /* more than a double can tell apart */
    LINES_A_POLL = 1 << 16
};

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Returns the length of the blank at `at`: a space, a tab, a no-break space or a stray byte-order mark. */
static int blank_length(const char *at)
{
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
        return 1;
    if (at[0] == '\xC2' && at[1] == '\xA0')
        return 2;
    return at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF' ? 3 : 0;
}

static bool continues_line(const char *at)
{
    return *at == '\\' && is_line_end(at[1 + strspn(at + 1, " \t")]);
}

static bool ends_word(const char *at)
{
    return blank_length(at) || is_line_end(*at) || *at == 0 || continues_line(at);
}

dn_scanner dn_scanner_start(dn_reader *reader)
{
    return (dn_scanner){
        .reader = reader, .at = reader->bytes, .end = reader->bytes + reader->byte_count, .line = 1};
}

void dn_scanner_finish(dn_scanner *scanner)
{
    if (scanner->comma_line && scanner->point_line)
        DN_REFUSE(
            scanner->reader,
            "line %ld has a comma in a number and line %ld has a decimal point; write decimal points only, "
            "with no thousands separators",
            scanner->comma_line, scanner->point_line);
    if (scanner->comma_line)
        dn_reader_warn(scanner->reader, "commas in numbers (first on line %ld) are read as decimal points",
                       scanner->comma_line);
}

bool dn_scan_next_line(dn_scanner *scanner)
{
    const char *at = scanner->at;
    while (at < scanner->end && !is_line_end(*at))
        at++;
    if (at == scanner->end) {
        scanner->at = at;
        return false;
    }
    at += at[0] == '\r' && at[1] == '\r' && at[2] == '\n'; /* CRLF, converted twice */
    scanner->at = at + 1 + (at[0] == '\r' && at[1] == '\n');
    if (++scanner->line % LINES_A_POLL == 0)
        dn_poll(scanner->reader->context);
    return true;
}

bool dn_scan_has_word(dn_scanner *scanner)
{
    for (;;) {
        int blank = blank_length(scanner->at);
        if (blank)
            scanner->at += blank;
        else if (continues_line(scanner->at))
            dn_scan_next_line(scanner);
        else
            break;
    }
    char c = *scanner->at;
    if (c != 0 && c != '\x1A')
        return !is_line_end(c) && c != '#';
    for (const char *at = scanner->at; at < scanner->end; at++) /* padding and DOS's end mark may follow */
        if (*at != 0 && *at != '\x1A' && !is_line_end(*at))
            DN_REFUSE(scanner->reader,
                      "line %ld: binary data in a text file; it is damaged or not %s, so export it again",
                      scanner->line, dn_format_name(scanner->reader->format));
    scanner->at = scanner->end;
    return false;
}

bool dn_scan_to_word(dn_scanner *scanner)
{
    while (!dn_scan_has_word(scanner))
        if (!dn_scan_next_line(scanner))
            return false;
    return true;
}

dn_slice dn_scan_word(dn_scanner *scanner)
{
    bool found = dn_scan_has_word(scanner);
    const char *start = scanner->at;
    while (found && !ends_word(scanner->at))
        scanner->at++;
    return (dn_slice){start, (size_t)(scanner->at - start)};
}

dn_slice dn_scan_rest_of_line(dn_scanner *scanner)
{
    dn_slice rest = dn_scan_word(scanner);
    for (dn_slice word = rest; word.length > 0; word = dn_scan_word(scanner))
        rest.length = (size_t)(word.text + word.length - rest.text);
    return rest;
}

bool dn_slice_is(dn_slice word, const char *name)
{
    for (size_t i = 0; i < word.length; i++)
        if (!name[i] || dn_lower_case(word.text[i]) != name[i])
            return false;
    return name[word.length] == 0;
}

/* Returns digits times 10^exponent, correctly rounded. */
static double scale_digits(char *digits, int count, uint64_t mantissa, long exponent)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (count == 0)
        return 0;
    if (count <= 19 && mantissa <= (uint64_t)1 << 53 && labs(exponent) <= 22) /* both factors are exact */
        return exponent < 0 ? (double)mantissa / powers[-exponent] : (double)mantissa * powers[exponent];
    snprintf(digits + count, 24, "e%ld", exponent); /* with no decimal mark, the locale has no say */
    return strtod(digits, NULL);
}

static const char *parse_exponent(const char *at, long *exponent)
{
    if (dn_lower_case(*at) != 'e' && dn_lower_case(*at) != 'd') /* Fortran writes D */
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!dn_is_digit(*digit))
        return at;
    long power = 0;
    for (; dn_is_digit(*digit); digit++)
        power = power < 100000 ? 10 * power + (*digit - '0') : power;
    *exponent += at[1] == '-' ? -power : power;
    return digit;
}

const char *dn_parse_number(const char *text, double *value, char *mark)
{
    const char *at = text + (*text == '-' || *text == '+');
    char digits[MAX_DIGITS + 24];
    int count = 0;
    uint64_t mantissa = 0;
    long exponent = 0;
    bool any_digit = false, in_fraction = false;
    for (;; at++) {
        if (dn_is_digit(*at)) {
            any_digit = true;
            exponent += (count == MAX_DIGITS) - in_fraction;
            if (count < MAX_DIGITS && (count > 0 || *at != '0')) {
                digits[count++] = *at;
                mantissa = 10 * mantissa + (uint64_t)(*at - '0');
            }
        } else if (!in_fraction && (*at == '.' || (*at == ',' && dn_is_digit(at[1])))) {
            in_fraction = true;
            *mark = *at;
        } else {
            break;
        }
    }
    if (!any_digit)
        return NULL;
    at = parse_exponent(at, &exponent);
    double size = scale_digits(digits, count, mantissa, exponent);
    *value = *text == '-' ? -size : size;
    return at;
}

/* Recognises nan, -nan(ind), inf, Infinity, 1.#QNAN and their like. */
static bool spells_non_finite(dn_slice word)
{
    size_t sign = word.text[0] == '-' || word.text[0] == '+';
    dn_slice start = {word.text + sign, 3};
    return word.length >= sign + 3 &&
           (dn_slice_is(start, "nan") || dn_slice_is(start, "inf") || dn_slice_is(start, "1.#"));
}

double dn_scan_number(dn_scanner *scanner, const char *what)
{
    if (!dn_scan_has_word(scanner)) {
        long line = scanner->line;
        if (!dn_scan_to_word(scanner))
            DN_REFUSE(scanner->reader,
                      "line %ld: truncated, the file ends before %s; copy or export it again", line, what);
        DN_REFUSE(scanner->reader, "line %ld: %s is missing; complete the line, or export the mesh again",
                  line, what);
    }
    double value;
    char mark = 0;
    const char *end = dn_parse_number(scanner->at, &value, &mark);
    if (end && (ends_word(end) || (*end == '#' && end[-1] != '.'))) {
        scanner->at = end;
        if (mark == ',' && !scanner->comma_line)
            scanner->comma_line = scanner->line;
        if (mark == '.' && !scanner->point_line)
            scanner->point_line = scanner->line;
        return value;
    }
    dn_slice word = dn_scan_word(scanner);
    if (!spells_non_finite(word))
        DN_REFUSE(scanner->reader,
                  "line %ld: %s is \"%.*s\", not a number; write numbers as -1.25, with spaces between them",
                  scanner->line, what, DN_QUOTE(word));
    return NAN;
}
