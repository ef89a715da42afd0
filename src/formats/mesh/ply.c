#include "formats/mesh/ply.h"

#include "formats/mesh/polygon.h"
#include "formats/mesh/text.h"

typedef struct value_type {
    int bytes; /* 0 for none */
    char kind; /* 'i', 'u' or 'f' */
} value_type;

enum {
    ROLE_CORNERS = 3, /* 0 to 2 are a vertex's axes */
    ROLE_STRIPS,
    ROLE_NONE
};

typedef struct property {
    value_type length_type, type;
    int role;
} property;

typedef struct element {
    dn_slice name;
    int count, first_property, end_property;
} element;

typedef struct ply_parser {
    dn_reader *reader;
    dn_scanner scanner;
    bool ascii, big_endian;
    DN_LIST(element) elements;
    DN_LIST(property) properties;
    const element *element; /* in hand */
    int item, vertex_count;
    DN_LIST(uint32_t) corners;
    DN_LIST(int) face_ends;
} ply_parser;

static _Noreturn void refuse_header(ply_parser *p, dn_slice word)
{
    if (p->scanner.at == p->scanner.end)
        DN_REFUSE(p->reader,
                  "line %ld: truncated, the header has no \"end_header\"; copy or export the file again",
                  p->scanner.line);
    DN_REFUSE(p->reader, "line %ld: \"%.*s\" does not belong in a PLY header; export the mesh again",
              p->scanner.line, DN_QUOTE(word));
}

static value_type parse_type(ply_parser *p, dn_slice word)
{
    static const struct {
        char name[8], sized_name[8];
        value_type type;
    } types[] = {{"char", "int8", {1, 'i'}},     {"uchar", "uint8", {1, 'u'}},
                 {"short", "int16", {2, 'i'}},   {"ushort", "uint16", {2, 'u'}},
                 {"int", "int32", {4, 'i'}},     {"uint", "uint32", {4, 'u'}},
                 {"long", "int64", {8, 'i'}},    {"ulong", "uint64", {8, 'u'}},
                 {"float", "float32", {4, 'f'}}, {"double", "float64", {8, 'f'}}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (dn_slice_is(word, types[i].name) || dn_slice_is(word, types[i].sized_name))
            return types[i].type;
    refuse_header(p, word);
}

static int role_of(dn_slice owner, dn_slice name, bool is_list)
{
    if (!is_list && dn_slice_is(owner, "vertex"))
        return dn_slice_is(name, "x")   ? 0
               : dn_slice_is(name, "y") ? 1
               : dn_slice_is(name, "z") ? 2
                                        : ROLE_NONE;
    if (!is_list || (!dn_slice_is(name, "vertex_indices") && !dn_slice_is(name, "vertex_index")))
        return ROLE_NONE;
    return dn_slice_is(owner, "face")        ? ROLE_CORNERS
           : dn_slice_is(owner, "tristrips") ? ROLE_STRIPS
                                             : ROLE_NONE;
}

static void parse_property(ply_parser *p)
{
    property new_property = {0};
    dn_slice word = dn_scan_word(&p->scanner);
    if (dn_slice_is(word, "list")) {
        new_property.length_type = parse_type(p, dn_scan_word(&p->scanner));
        word = dn_scan_word(&p->scanner);
    }
    new_property.type = parse_type(p, word);
    element *owner = &p->elements.items[p->elements.count - 1];
    new_property.role = role_of(owner->name, dn_scan_word(&p->scanner), new_property.length_type.bytes > 0);
    DN_PUSH(p->reader->context, p->properties, new_property);
    owner->end_property = p->properties.count;
}

static void parse_element(ply_parser *p)
{
    dn_slice name = dn_scan_word(&p->scanner);
    double count = dn_scan_number(&p->scanner, "the element's count");
    if (!(count >= 0 && count <= INT32_MAX) || count != floor(count))
        DN_REFUSE(p->reader, "line %ld: %g is not a count; export the mesh again", p->scanner.line, count);
    DN_PUSH(p->reader->context, p->elements,
            (element){name, (int)count, p->properties.count, p->properties.count});
    if (dn_slice_is(name, "vertex"))
        p->vertex_count = (int)count;
}

static void parse_header(ply_parser *p)
{
    for (bool ended = false; !ended;) {
        dn_scan_to_word(&p->scanner);
        dn_slice word = dn_scan_word(&p->scanner);
        ended = dn_slice_is(word, "end_header");
        if (dn_slice_is(word, "format")) {
            word = dn_scan_word(&p->scanner);
            p->ascii = dn_slice_is(word, "ascii");
            p->big_endian = dn_slice_is(word, "binary_big_endian");
            if (!p->ascii && !p->big_endian && !dn_slice_is(word, "binary_little_endian"))
                refuse_header(p, word);
        } else if (dn_slice_is(word, "element")) {
            parse_element(p);
        } else if (dn_slice_is(word, "property") && p->elements.count > 0) {
            parse_property(p);
        } else if (!ended && !dn_slice_is(word, "ply") && !dn_slice_is(word, "comment") &&
                   !dn_slice_is(word, "obj_info") &&
                   !dn_slice_is(word, "created")) { /* Blender once left out the word "comment" */
            refuse_header(p, word);
        }
        dn_scan_next_line(&p->scanner);
    }
}

static _Noreturn void refuse_truncated(ply_parser *p)
{
    DN_REFUSE(
        p->reader,
        "truncated, the header promises %d of element \"%.*s\", %d present; copy or export the file again",
        p->element->count, DN_QUOTE(p->element->name), p->item);
}

static _Noreturn void refuse_item(ply_parser *p, const char *fault, double value)
{
    char place[32] = "";
    if (p->ascii)
        snprintf(place, sizeof place, "line %ld, ", p->scanner.line);
    DN_REFUSE(p->reader, "%s%.*s %d: %s %.10g, with %d vertices; export the mesh again", place,
              DN_QUOTE(p->element->name), p->item, fault, value, p->vertex_count);
}

static double read_binary_value(ply_parser *p, value_type type)
{
    if (p->scanner.end - p->scanner.at < type.bytes)
        refuse_truncated(p);
    uint64_t bits = 0;
    for (int i = 0; i < type.bytes; i++)
        bits = bits << 8 | (unsigned char)p->scanner.at[p->big_endian ? i : type.bytes - 1 - i];
    p->scanner.at += type.bytes;
    if (type.kind != 'f') {
        bool negative = type.kind == 'i' && type.bytes > 0 && bits >> (8 * type.bytes - 1);
        return negative ? (double)bits - ldexp(1, 8 * type.bytes) : (double)bits;
    }
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return type.bytes == 4 ? narrow.value : wide.value;
}

static double read_value(ply_parser *p, value_type type)
{
    if (!p->ascii)
        return read_binary_value(p, type);
    if (!dn_scan_has_word(&p->scanner)) {
        dn_scanner ahead = p->scanner;
        if (!dn_scan_to_word(&ahead))
            refuse_truncated(p);
    }
    return dn_scan_number(&p->scanner, "a value that the header lists");
}

static void end_face(ply_parser *p)
{
    DN_PUSH(p->reader->context, p->face_ends, p->corners.count);
}

static void read_list(ply_parser *p, const property *list)
{
    double length = read_value(p, list->length_type);
    if (!(length >= 0 && length <= INT32_MAX) || length != floor(length))
        refuse_item(p, "a list has the length", length);
    uint32_t recent[2] = {0, 0};
    for (int i = 0, in_strip = 0; i < (int)length; i++) {
        double index = read_value(p, list->type);
        if (list->role == ROLE_NONE || (list->role == ROLE_STRIPS && index == -1)) {
            in_strip = 0;
            continue;
        }
        if (!(index >= 0 && index < p->vertex_count) || index != floor(index))
            refuse_item(p, "index out of range, it names vertex", index);
        if (list->role == ROLE_CORNERS || in_strip >= 2)
            DN_PUSH(p->reader->context, p->corners, (uint32_t)index);
        if (list->role == ROLE_STRIPS && in_strip >= 2) { /* overwriting in turn keeps the winding */
            DN_PUSH(p->reader->context, p->corners, recent[0]);
            DN_PUSH(p->reader->context, p->corners, recent[1]);
            end_face(p);
        }
        recent[in_strip++ % 2] = (uint32_t)index;
    }
    if (list->role == ROLE_CORNERS)
        end_face(p);
}

static void read_element(ply_parser *p)
{
    const element *e = p->element;
    unsigned roles = 0;
    for (int i = e->first_property; i < e->end_property; i++)
        roles |= 1u << p->properties.items[i].role;
    bool is_vertex = dn_slice_is(e->name, "vertex");
    if (is_vertex && (roles & 7) != 7)
        DN_REFUSE(p->reader, "the header gives a vertex no x, y and z; export the mesh with its positions");
    for (p->item = 0; roles != 0 && p->item < e->count; p->item++) {
        if (p->ascii)
            dn_scan_to_word(&p->scanner);
        vec3 point = v3(0, 0, 0);
        for (int i = e->first_property; i < e->end_property; i++) {
            const property *field = &p->properties.items[i];
            if (field->length_type.bytes > 0)
                read_list(p, field);
            else if (field->role < 3)
                point.at[field->role] = read_value(p, field->type);
            else
                read_value(p, field->type);
        }
        if (is_vertex)
            DN_PUSH(p->reader->context, p->reader->vertices, point);
        if (p->ascii) /* MeshLab has written more colours than its header lists */
            dn_scan_next_line(&p->scanner);
    }
}

void dn_read_ply(dn_reader *reader)
{
    ply_parser p = {.reader = reader, .scanner = dn_scanner_start(reader)};
    parse_header(&p);
    for (int i = 0; i < p.elements.count; i++) {
        p.element = &p.elements.items[i];
        read_element(&p);
    }
    if (p.ascii && dn_scan_to_word(&p.scanner))
        DN_REFUSE(
            reader,
            "line %ld: more lines than the header promises; correct its counts, or export the mesh again",
            p.scanner.line);
    if (!p.ascii && p.scanner.end - p.scanner.at > 2)
        dn_reader_warn(reader, "%td bytes after the last element are ignored", p.scanner.end - p.scanner.at);
    dn_scanner_finish(&p.scanner);

    for (int i = 0; i < p.corners.count; i++)
        if (p.corners.items[i] >= (uint32_t)reader->vertices.count ||
            !dn_is_finite_point(reader->vertices.items[p.corners.items[i]]))
            DN_REFUSE(reader,
                      "vertex %u, counting from 0: non-finite coordinate; repair or delete that vertex",
                      p.corners.items[i]);
    for (int face = 0, first = 0; face < p.face_ends.count; first = p.face_ends.items[face++])
        if (p.face_ends.items[face] > first)
            dn_reader_add_polygon(reader, p.corners.items + first, p.face_ends.items[face] - first);
    dn_release(reader->context, p.face_ends.items);
    dn_release(reader->context, p.corners.items);
}
