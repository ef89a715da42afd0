#include "formats/mesh/obj.h"

#include "formats/mesh/limits.h"
#include "formats/mesh/polygon.h"
#include "formats/mesh/text.h"

#include <string.h>

typedef struct face {
    int first_corner;
    uint32_t line;
} face;

typedef struct bad_vertex {
    int index;
    long line;
} bad_vertex;

typedef struct obj_parser {
    dn_reader *reader;
    dn_scanner scanner;
    DN_LIST(uint32_t) corners;
    DN_LIST(face) faces;
    DN_LIST(bad_vertex) bad_vertices;
    dn_soup_objects groups; /* until the end, `first_triangle` counts faces */
    dn_slice skipped;       /* the first statement that is not understood */
    long skipped_line, skipped_count;
} obj_parser;

static void parse_vertex(obj_parser *p)
{
    vec3 point;
    point.x = dn_scan_number(&p->scanner, "the vertex's x");
    point.y = dn_scan_number(&p->scanner, "the vertex's y");
    point.z = dn_scan_number(&p->scanner, "the vertex's z");
    if (!dn_is_finite_point(point))
        DN_PUSH(p->reader->context, p->bad_vertices,
                (bad_vertex){p->reader->vertices.count, p->scanner.line});
    DN_PUSH(p->reader->context, p->reader->vertices, point);
}

static uint32_t parse_corner(obj_parser *p, dn_slice word)
{
    const char *digits = word.text + (word.text[0] == '-' || word.text[0] == '+'), *at = digits;
    int64_t number = 0;
    for (; dn_is_digit(*at); at++)
        number = number <= INT32_MAX ? 10 * number + (*at - '0') : number;
    if (at == digits || (at < word.text + word.length && *at != '/' && *at != '#'))
        DN_REFUSE(p->reader,
                  "line %ld: the face has \"%.*s\" for a vertex number; write it as 7, 7/1 or 7/1/2",
                  p->scanner.line, DN_QUOTE(word));
    int64_t index = word.text[0] == '-' ? p->reader->vertices.count - number : number - 1;
    if (number == 0 || number > INT32_MAX || index < 0)
        DN_REFUSE(p->reader,
                  "line %ld: index out of range, the face names vertex %.*s of %d, which count from 1; "
                  "export the mesh again",
                  p->scanner.line, DN_QUOTE(word), p->reader->vertices.count);
    if (*at == '#')
        p->scanner.at = at;
    return (uint32_t)index;
}

static void skip_statement(obj_parser *p, dn_slice word, long line)
{
    if (p->skipped_count++ == 0) {
        p->skipped = word;
        p->skipped_line = line;
    }
}

static void parse_face(obj_parser *p, dn_slice keyword)
{
    face f = {p->corners.count, (uint32_t)p->scanner.line};
    for (dn_slice word = dn_scan_word(&p->scanner); word.length > 0; word = dn_scan_word(&p->scanner)) {
        uint32_t index = parse_corner(p, word);
        DN_PUSH(p->reader->context, p->corners, index);
    }
    if (p->corners.count - f.first_corner >= 3) {
        DN_PUSH(p->reader->context, p->faces, f);
        return;
    }
    dn_scanner ahead = p->scanner;
    if (!dn_scan_to_word(&ahead))
        DN_REFUSE(
            p->reader,
            "line %u: truncated, the last face has fewer than 3 vertices; copy or export the file again",
            f.line);
    p->corners.count = f.first_corner;
    skip_statement(p, (dn_slice){keyword.text, (size_t)(p->scanner.at - keyword.text)}, f.line);
}

static void parse_name(obj_parser *p, dn_soup_objects *objects)
{
    dn_slice name = dn_scan_rest_of_line(&p->scanner);
    dn_reader_start_object(p->reader, objects, name.text, name.length);
    objects->items[objects->count - 1].first_triangle = p->faces.count;
}

static bool has_no_surface(dn_slice keyword)
{
    static const char names[][12] = {"vn",  "vt",     "vp",       "vc",       "s",          "l",
                                     "p",   "usemtl", "mtllib",   "usemap",   "maplib",     "mg",
                                     "lod", "bevel",  "c_interp", "d_interp", "shadow_obj", "trace_obj"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (dn_slice_is(keyword, names[i]))
            return true;
    return false;
}

static void parse_statement(obj_parser *p)
{
    dn_slice keyword = dn_scan_word(&p->scanner);
    if (dn_slice_is(keyword, "v"))
        parse_vertex(p);
    else if (dn_slice_is(keyword, "f") || dn_slice_is(keyword, "fo"))
        parse_face(p, keyword);
    else if (dn_slice_is(keyword, "o"))
        parse_name(p, &p->reader->objects);
    else if (dn_slice_is(keyword, "g"))
        parse_name(p, &p->groups);
    else if (keyword.length > 1 && keyword.text[0] == 'v' && strchr("0123456789+-.,;", keyword.text[1]))
        DN_REFUSE(p->reader, "line %ld: \"%.*s\" is a damaged vertex; write it as \"v 1.5 0 -2\"",
                  p->scanner.line, DN_QUOTE(keyword));
    else if (!has_no_surface(keyword))
        skip_statement(p, keyword, p->scanner.line);
}

static void check_corner(obj_parser *p, uint32_t index, uint32_t line)
{
    if (index >= (uint32_t)p->reader->vertices.count)
        DN_REFUSE(p->reader,
                  "line %u: index out of range, the face names vertex %u of %d; export the mesh again", line,
                  index + 1, p->reader->vertices.count);
    if (p->bad_vertices.count == 0 || dn_is_finite_point(p->reader->vertices.items[index]))
        return;
    const bad_vertex *bad = p->bad_vertices.items;
    while (bad->index != (int)index)
        bad++;
    DN_REFUSE(p->reader, "line %ld: non-finite coordinate in vertex %u; repair or delete that vertex",
              bad->line, index + 1);
}

static void split_faces(obj_parser *p)
{
    dn_reader *reader = p->reader;
    dn_check_triangle_count(reader, p->corners.count - 2 * p->faces.count);
    DN_RESERVE(reader->context, reader->triangles, p->corners.count - 2 * p->faces.count);
    for (int f = 0, object = 0; f <= p->faces.count; f++) {
        for (; object < reader->objects.count && reader->objects.items[object].first_triangle == f; object++)
            reader->objects.items[object].first_triangle = reader->triangles.count;
        if (f == p->faces.count)
            break;
        int first = p->faces.items[f].first_corner;
        int end = f + 1 < p->faces.count ? p->faces.items[f + 1].first_corner : p->corners.count;
        for (int i = first; i < end; i++)
            check_corner(p, p->corners.items[i], p->faces.items[f].line);
        dn_reader_add_polygon(reader, p->corners.items + first, end - first);
    }
}

void dn_read_obj(dn_reader *reader)
{
    obj_parser p = {.reader = reader, .scanner = dn_scanner_start(reader)};
    dn_reader_start_object(reader, &p.groups, "", 0);
    while (dn_scan_to_word(&p.scanner)) {
        parse_statement(&p);
        dn_scan_next_line(&p.scanner);
    }
    dn_scanner_finish(&p.scanner);
    if (p.skipped_count > 0 && reader->vertices.count == 0)
        DN_REFUSE(reader,
                  "line %ld: \"%.*s\" is not OBJ, and the file has no vertices; check that it is the mesh",
                  p.skipped_line, DN_QUOTE(p.skipped));
    if (p.skipped_count > 0)
        dn_reader_warn(reader,
                       "lines that are not OBJ polygons are left out: %ld, first \"%.*s\" on line %ld",
                       p.skipped_count, DN_QUOTE(p.skipped), p.skipped_line);

    /* Groups are the parts only where objects do not tell any apart. Both lists start with a blank. */
    if (reader->objects.count <= 2 && p.groups.count > reader->objects.count) {
        reader->objects = p.groups;
        reader->merges_same_names = true;
    }
    split_faces(&p);
    dn_release(reader->context, p.faces.items);
    dn_release(reader->context, p.corners.items);
}
