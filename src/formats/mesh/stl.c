#include "formats/mesh/stl.h"

#include "formats/mesh/limits.h"
#include "formats/mesh/polygon.h"
#include "formats/mesh/text.h"

#include <string.h>

enum {
    HEADER_BYTES = 84,
    TRIANGLE_BYTES = 50
};

static double load_float(const char *bytes)
{
    uint32_t bits = dn_little_endian(bytes, 4);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static size_t binary_triangle_count(dn_reader *reader)
{
    if (reader->byte_count < HEADER_BYTES)
        DN_REFUSE(reader, "truncated, %zu bytes are less than an STL header; copy or export the file again",
                  reader->byte_count);
    size_t declared = dn_little_endian(reader->bytes + 80, 4), body = reader->byte_count - HEADER_BYTES;
    size_t present = (body + 2) / TRIANGLE_BYTES; /* the last two bytes of a triangle hold no geometry */
    if (declared > present)
        DN_REFUSE(reader,
                  "truncated, the header promises %zu triangles, %zu present; copy or export the file again",
                  declared, present);
    if (declared < present && body % TRIANGLE_BYTES == 0) {
        dn_reader_warn(reader, "the header promises %zu triangles, but the file holds %zu; all are read",
                       declared, present);
        return present;
    }
    if (declared < present)
        dn_reader_warn(reader, "%zu bytes after the last triangle are ignored",
                       body - declared * TRIANGLE_BYTES);
    return declared;
}

static void read_binary(dn_reader *reader)
{
    size_t count = binary_triangle_count(reader);
    dn_check_triangle_count(reader, (double)count);
    DN_RESERVE(reader->context, reader->vertices, 3 * count);
    DN_RESERVE(reader->context, reader->triangles, count);
    for (size_t t = 0; t < count; t++) {
        for (size_t corner = 0; corner < 3; corner++) {
            const char *at = reader->bytes + HEADER_BYTES + TRIANGLE_BYTES * t + 12 * (corner + 1);
            vec3 point = v3(load_float(at), load_float(at + 4), load_float(at + 8));
            if (!dn_is_finite_point(point))
                DN_REFUSE(reader, "triangle %zu: non-finite coordinate; repair or delete that triangle",
                          t + 1);
            reader->vertices.items[reader->vertices.count++] = point;
        }
        uint32_t first = 3 * (uint32_t)t;
        reader->triangles.items[reader->triangles.count++] =
            (dn_soup_triangle){{first, first + 1, first + 2}};
    }
}

typedef struct stl_parser {
    dn_reader *reader;
    dn_scanner scanner;
    DN_LIST(uint32_t) corners; /* of the facet in hand */
    bool ended;
} stl_parser;

static void parse_vertex(stl_parser *p)
{
    vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        dn_scan_to_word(&p->scanner);
        point.at[axis] = dn_scan_number(&p->scanner, "a coordinate");
    }
    if (!dn_is_finite_point(point))
        DN_REFUSE(p->reader, "line %ld: non-finite coordinate; repair or delete that facet", p->scanner.line);
    DN_PUSH(p->reader->context, p->corners, (uint32_t)p->reader->vertices.count);
    DN_PUSH(p->reader->context, p->reader->vertices, point);
    p->ended = false;
}

static void end_facet(stl_parser *p)
{
    if (p->corners.count == 1 || p->corners.count == 2)
        DN_REFUSE(p->reader, "line %ld: the facet has %d vertices, not 3; export the mesh again",
                  p->scanner.line, p->corners.count);
    dn_reader_add_polygon(p->reader, p->corners.items, p->corners.count);
    p->corners.count = 0;
}

/* The name runs to the line's end or, in a file of one line, to the first facet. */
static dn_slice parse_name(dn_scanner *scanner)
{
    dn_scan_has_word(scanner);
    dn_slice name = {scanner->at, 0};
    for (dn_slice word = dn_scan_word(scanner); word.length > 0; word = dn_scan_word(scanner)) {
        dn_scanner ahead = *scanner;
        if (dn_slice_is(word, "facet") && dn_slice_is(dn_scan_word(&ahead), "normal"))
            break;
        name.length = (size_t)(scanner->at - name.text);
    }
    return name;
}

static void skip_normal(dn_scanner *scanner)
{
    for (int axis = 0; axis < 3; axis++) {
        dn_scanner ahead = *scanner;
        dn_scan_to_word(&ahead);
        dn_slice word = dn_scan_word(&ahead);
        if (dn_slice_is(word, "outer") || dn_slice_is(word, "vertex"))
            return;
        *scanner = ahead;
    }
}

static void parse_keyword(stl_parser *p, dn_slice word)
{
    if (dn_slice_is(word, "vertex")) {
        parse_vertex(p);
    } else if (dn_slice_is(word, "endloop") || dn_slice_is(word, "endfacet") || dn_slice_is(word, "facet")) {
        end_facet(p);
    } else if (dn_slice_is(word, "normal")) {
        skip_normal(&p->scanner);
    } else if (dn_slice_is(word, "end") || dn_slice_is(word, "endsolid")) {
        end_facet(p);
        if (word.length > 3 || dn_slice_is(dn_scan_word(&p->scanner), "solid")) {
            parse_name(&p->scanner);
            p->ended = true;
        }
    } else if (dn_slice_is(word, "solid")) {
        dn_slice name = parse_name(&p->scanner);
        dn_reader_start_object(p->reader, &p->reader->objects, name.text, name.length);
        p->ended = false;
    } else if (dn_slice_is(word, "color")) {
        dn_scan_rest_of_line(&p->scanner);
    } else if (!dn_slice_is(word, "outer") && !dn_slice_is(word, "loop") &&
               (p->ended || p->scanner.at < p->scanner.end)) {
        DN_REFUSE(p->reader,
                  "line %ld: \"%.*s\" is not STL; check that the file is the mesh, or export it again",
                  p->scanner.line, DN_QUOTE(word));
    }
}

static void read_ascii(dn_reader *reader)
{
    stl_parser p = {.reader = reader, .scanner = dn_scanner_start(reader)};
    while (dn_scan_to_word(&p.scanner))
        parse_keyword(&p, dn_scan_word(&p.scanner));
    if (!p.ended)
        DN_REFUSE(reader,
                  "line %ld: truncated, no \"endsolid\" after %d triangles; copy or export the file again",
                  p.scanner.line, reader->triangles.count);
    dn_scanner_finish(&p.scanner);
}

bool dn_is_binary_stl(const dn_reader *reader)
{
    return reader->byte_count >= 84 &&
           reader->byte_count == 84 + 50 * (size_t)dn_little_endian(reader->bytes + 80, 4);
}

void dn_read_stl(dn_reader *reader)
{
    /* A binary header may start with "solid" too, but a zero byte soon follows it. */
    size_t head = HEADER_BYTES + TRIANGLE_BYTES;
    if (dn_is_binary_stl(reader) ||
        memchr(reader->bytes, 0, reader->byte_count < head ? reader->byte_count : head))
        read_binary(reader);
    else
        read_ascii(reader);
}
