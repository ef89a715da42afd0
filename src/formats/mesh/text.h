/* A tokenizer for the text formats. Lines end in LF, CRLF or CR, and no locale is consulted. */
#ifndef DN_FORMATS_MESH_TEXT_H
#define DN_FORMATS_MESH_TEXT_H

#include "core/base/ascii.h"
#include "formats/mesh/soup.h"

typedef struct dn_scanner {
    dn_reader *reader;
    const char *at, *end; /* *end is a zero */
    long line;
    long comma_line, point_line; /* where each decimal mark was first seen, or 0 */
} dn_scanner;

typedef struct dn_slice {
    const char *text;
    size_t length;
} dn_slice;

/* Expands to the two arguments of "%.*s". */
#define DN_QUOTE(word) (int)((word).length < 40 ? (word).length : 40), (word).text

dn_scanner dn_scanner_start(dn_reader *reader);

/* Warns of decimal commas. */
void dn_scanner_finish(dn_scanner *scanner);

/* Skips blanks, and a line end after a backslash. Returns false at a line's end or a # comment. */
bool dn_scan_has_word(dn_scanner *scanner);

/* Both return false at the end of the text. */
bool dn_scan_next_line(dn_scanner *scanner);
bool dn_scan_to_word(dn_scanner *scanner);

/* Both return an empty slice at a line's end. */
dn_slice dn_scan_word(dn_scanner *scanner);
dn_slice dn_scan_rest_of_line(dn_scanner *scanner);

/* Ignores case; `name` is in lower case. */
bool dn_slice_is(dn_slice word, const char *name);

/* Refuses anything but a number, which may be NaN or infinite. `what` names it for the message. */
double dn_scan_number(dn_scanner *scanner, const char *what);

/* Reads a number with either decimal mark. Returns its end, or NULL. Fills `mark` if it has one. */
const char *dn_parse_number(const char *text, double *value, char *mark);

static inline bool dn_is_finite_point(vec3 p)
{
    return isfinite(p.x) && isfinite(p.y) && isfinite(p.z);
}

#endif
