/* The unit and up axis that a DAE file states, which assimp does not report, and the counts that it trusts.
 */
#include "io/read_xml.h"

#include <stdlib.h>
#include <string.h>

enum {
    OTHER_LEVELS = 20 /* of the elements that lie round and within a node */
};

typedef struct survey {
    dn_reader *reader;
    double triangles;     /* a polygon is one, until it is split */
    dn_word source;       /* the id of the one in hand */
    double numbers;       /* in its array */
    dn_word short_source; /* the mesh's first whose accessor reads past its array */
} survey;

static bool is_tag(const char *at, const char *tag)
{
    return dn_xml_find_tag(at, at + 1, tag) != NULL;
}

static dn_word attribute_of(const char *tag, const char *name)
{
    return dn_xml_attribute(tag + strcspn(tag, DN_XML_BLANKS ">"), name);
}

static double count_of(const char *tag, const char *name, double otherwise)
{
    const char *text = attribute_of(tag, name).text;
    text = text ? text + strspn(text, DN_XML_BLANKS "+") : "";
    return dn_is_digit(*text) ? (double)strtoull(text, NULL, 10) : otherwise;
}

/* assimp would take whatever lies beyond the array for coordinates. */
static void check_positions(const survey *self, dn_word reference)
{
    dn_word id = self->short_source;
    if (id.text && reference.length == id.length + 1 && memcmp(reference.text + 1, id.text, id.length) == 0)
        DN_REFUSE(self->reader,
                  "<source> \"%.*s\" has fewer numbers than its <accessor> takes; correct their counts, or "
                  "export the mesh again",
                  DN_QUOTE(id));
}

static void survey_tag(survey *self, const char *tag)
{
    if (is_tag(tag, "<triangles") || is_tag(tag, "<polylist")) {
        self->triangles += count_of(tag, "count", 0);
        dn_check_triangle_count(self->reader, self->triangles);
    } else if (is_tag(tag, "<mesh")) {
        self->short_source.text = NULL;
    } else if (is_tag(tag, "<source")) {
        self->source = attribute_of(tag, "id");
        self->numbers = INFINITY; /* its array may lie elsewhere */
    } else if (is_tag(tag, "<float_array")) {
        self->numbers = count_of(tag, "count", 0);
    } else if (is_tag(tag, "<accessor") && !self->short_source.text) {
        double stride = count_of(tag, "stride", 1), count = count_of(tag, "count", 0);
        if (count > 0 &&
            count_of(tag, "offset", 0) + (count - 1) * stride + dn_min(stride, 3) > self->numbers)
            self->short_source = self->source;
    } else if (is_tag(tag, "<input") && dn_word_is(attribute_of(tag, "semantic"), "position")) {
        check_positions(self, attribute_of(tag, "source"));
    }
}

void dn_check_dae(dn_reader *reader)
{
    const char *end = reader->bytes + reader->byte_count;
    survey self = {.reader = reader};
    int depth = 0;
    for (const char *at = reader->bytes, *close; (at = memchr(at, '<', (size_t)(end - at))); at = close) {
        const char *mark = strncmp(at, "<!--", 4) == 0 ? "-->" : strncmp(at, "<![", 3) == 0 ? "]]>" : ">";
        if (!(close = dn_find_bytes(at, (size_t)(end - at), mark)))
            break;
        if (at[1] == '!' || at[1] == '?')
            continue;
        depth += at[1] == '/' ? -1 : close[-1] != '/';
        dn_check_nodes(reader, 0, depth - OTHER_LEVELS); /* assimp reads elements by recursion */
        survey_tag(&self, at);
    }
}

void dn_read_dae_frame(dn_reader *reader)
{
    const char *text = reader->bytes, *end = text + reader->byte_count;
    if (!dn_xml_find_tag(text, end, "<COLLADA"))
        DN_REFUSE(reader, "no <COLLADA> element; check that the file is the mesh, or export it again");
    if (!dn_find_bytes(text, reader->byte_count, "</COLLADA"))
        DN_REFUSE(reader, "truncated, </COLLADA> is missing; copy or export the file again");
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    end = dn_find_bytes(text, reader->byte_count, "</asset");
    if (!end)
        return;

    dn_word metres = dn_xml_attribute(dn_xml_find_tag(text, end, "<unit"), "meter");
    if (metres.text) {
        char mark;
        if (!dn_parse_number(metres.text + strspn(metres.text, DN_XML_BLANKS), &reader->unit, &mark) ||
            !(reader->unit > 0 && isfinite(reader->unit)))
            DN_REFUSE(reader, "<unit> has meter=\"%.*s\"; write a length above 0, such as 0.001",
                      DN_QUOTE(metres));
        reader->unit_source = DN_FRAME_FILE;
    }
    const char *up = dn_xml_find_tag(text, end, "<up_axis");
    if (up && *up != '/') {
        up += strspn(up, DN_XML_BLANKS ">");
        dn_word axis = {up, strcspn(up, DN_XML_BLANKS "<")};
        if (!dn_word_is(axis, "x_up") && !dn_word_is(axis, "y_up") && !dn_word_is(axis, "z_up"))
            DN_REFUSE(reader, "<up_axis> is \"%.*s\"; write X_UP, Y_UP or Z_UP", DN_QUOTE(axis));
        reader->up = dn_word_is(axis, "x_up") ? DN_UP_X : dn_word_is(axis, "y_up") ? DN_UP_Y : DN_UP_Z;
        reader->up_source = DN_FRAME_FILE;
    }
}
