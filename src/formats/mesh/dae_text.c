#include "formats/mesh/dae_text.h"

#include "core/base/utf8.h"
#include "formats/mesh/limits.h"

#include <stdlib.h>

/* Many exporters paste names and paths into their XML as they are: "R&D", "<STL_BINARY>", Latin-1. This
 * escapes them for expat. It drops comments and the declaration, but for their line ends. */
typedef struct escaper {
    const char *at, *end;
    const char *dropped_end, *literal_end; /* of the last comment, and the last CDATA section's text */
    bool is_in_tag;
    char quote;
    const dn_dae *dae;
    double faces; /* declared so far, so that too many are refused before they are read */
} escaper;

static bool starts_reference(const char *at)
{
    static const char starts[][7] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(at, starts[i], strlen(starts[i])) == 0)
            return true;
    return at[1] == '#' && at[2 + strspn(at + 2, "x0123456789abcdefABCDEF")] == ';';
}

static const char *end_of(const escaper *self, const char *mark)
{
    const char *found = dn_find_bytes(self->at, (size_t)(self->end - self->at), mark);
    return found ? found + strlen(mark) : self->end;
}

/* Writes at most five bytes and a zero, and returns their end. */
static char *escape_markup(escaper *self, char *out)
{
    const char *at = self->at++;
    bool is_literal = at < self->literal_end;
    if (is_literal && self->literal_end - at <= 3) /* its "]]>" */
        return out;
    if (*at == '&')
        return stpcpy(out, !is_literal && starts_reference(at) ? "&" : "&amp;");
    if (*at == '<' && (is_literal || self->quote))
        return stpcpy(out, "&lt;");
    if (*at == '<' && (at[1] == '?' || strncmp(at, "<!--", 4) == 0)) {
        self->dropped_end = end_of(self, at[1] == '?' ? "?>" : "-->");
        return out;
    }
    if (strncmp(at, "<![CDATA[", 9) == 0) {
        self->at = at + 9;
        self->literal_end = end_of(self, "]]>");
        return out;
    }
    if (*at == '<' || (*at == '>' && !self->quote))
        self->is_in_tag = *at == '<';
    else if (self->is_in_tag && (*at == '"' || *at == '\'') && (!self->quote || self->quote == *at))
        self->quote = (char)(self->quote ? 0 : *at);
    *out = (char)((unsigned char)*at >= ' ' || *at == '\n' || *at == '\r' ? *at : ' ');
    return out + 1;
}

static size_t read_escaped(void *user, char *bytes, size_t room)
{
    escaper *self = user;
    char *out = bytes;
    while (self->at < self->end && out + 8 < bytes + room) {
        unsigned char c = (unsigned char)*self->at;
        if (self->at < self->dropped_end) {
            *out = *self->at++;
            out += c == '\n';
        } else if ((c >= '(' && c < '<') || c == ' ') {
            *out++ = *self->at++;
        } else if (c < 0x80) {
            out = escape_markup(self, out);
        } else {
            size_t length = dn_utf8_length((const unsigned char *)self->at);
            length = length > 0 ? length : 1;
            out += dn_copy_as_utf8(out, (size_t)(bytes + room - out), self->at, length);
            self->at += length;
        }
    }
    return (size_t)(out - bytes);
}

static bool affects_geometry(void *user, const dn_xml_element *element)
{
    static const char kept[][24] = {"asset",         "library_controllers",   "library_geometries",
                                    "library_nodes", "library_visual_scenes", "scene"};
    escaper *self = user;
    if (dn_is_named(element, "triangles") || dn_is_named(element, "polylist"))
        dn_check_triangle_count(self->dae->reader,
                                self->faces += dn_dae_integer(self->dae, element, "count", 0));
    if (element->parent->parent)
        return !dn_is_named(element, "extra") && !dn_is_named(element, "bind_material");
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        if (dn_is_named(element, kept[i]))
            return true;
    return false;
}

static void add_key(dn_dae *dae, const char *kind, dn_xml_element *element, const char *attribute)
{
    dn_dae_key key = {kind, dn_attribute(element, attribute), element, dae->keys.count};
    if (*key.text)
        DN_PUSH(dae->reader->context, dae->keys, key);
}

static void list_keys(dn_dae *dae, dn_xml_element *element)
{
    add_key(dae, element->name, element, "id");
    if (dn_is_named(element, "node")) {
        add_key(dae, "sid", element, "sid");
        add_key(dae, "name", element, "name");
    }
    for (dn_xml_element *child = element->child; child; child = child->next)
        list_keys(dae, child);
}

static int compare_texts(const dn_dae_key *a, const dn_dae_key *b)
{
    int order = strcmp(a->text, b->text);
    return order != 0 ? order : strcmp(a->kind, b->kind);
}

static int compare_keys(const void *left, const void *right)
{
    const dn_dae_key *a = left, *b = right;
    int order = compare_texts(a, b);
    return order != 0 ? order : a->order - b->order;
}

void dn_open_dae(dn_dae *dae)
{
    dn_reader *reader = dae->reader;
    const char *start = reader->bytes;
    if (!dn_find_bytes(start, reader->byte_count, "COLLADA"))
        DN_REFUSE(reader, "no <COLLADA> element; check that the file is the mesh, or export it again");
    escaper text = {start, start + reader->byte_count, start, start, .dae = dae};
    dae->root = dn_parse_xml(reader, &dae->arena, (dn_xml_source){"", read_escaped, affects_geometry, &text});
    list_keys(dae, dae->root);
    if (dae->keys.items)
        qsort(dae->keys.items, (size_t)dae->keys.count, sizeof *dae->keys.items, compare_keys);
}

const dn_dae_key *dn_dae_find(const dn_dae *dae, const char *kind, const char *text)
{
    const dn_dae_key wanted = {.kind = kind, .text = text}, *keys = dae->keys.items;
    int low = 0;
    for (int high = dae->keys.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare_texts(&keys[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < dae->keys.count && compare_texts(&keys[low], &wanted) == 0 ? &keys[low] : NULL;
}

dn_xml_element *dn_dae_look_up(const dn_dae *dae, const char *kind, const char *url)
{
    url += *url == '#';
    const dn_dae_key *key = dn_dae_find(dae, kind, url);
    if (!key && strchr(url, '%')) {
        char *id = dn_duplicate(dae->reader->context, url, strlen(url) + 1, 1);
        dn_decode_uri(id);
        key = dn_dae_find(dae, kind, id);
        dn_release(dae->reader->context, id);
    }
    return key ? key->element : NULL;
}

dn_xml_element *dn_dae_follow(const dn_dae *dae, const dn_xml_element *from, const char *attribute,
                              const char *kind)
{
    const char *url = dn_attribute(from, attribute);
    dn_xml_element *found = dn_dae_look_up(dae, kind, url);
    if (!found)
        DN_REFUSE_AT(
            dae, from,
            "<%.40s> names the <%s> \"%.100s\", which is not in this file; export the whole scene as "
            "one file",
            from->name, kind, url);
    return found;
}

dn_xml_element *dn_dae_input(const dn_dae *dae, const dn_xml_element *parent, const char *semantic)
{
    DN_EACH_CHILD (input, parent, "input")
        if (dn_attribute_is(input, "semantic", semantic))
            return input;
    DN_REFUSE_AT(dae, parent, "<%.40s> has no %s <input>; export the mesh again", parent->name, semantic);
}

dn_xml_element *dn_dae_source(const dn_dae *dae, const dn_xml_element *parent, const char *semantic)
{
    const dn_xml_element *input = dn_dae_input(dae, parent, semantic);
    const char *url = dn_attribute(input, "source");
    DN_EACH_CHILD (source, parent->parent, "source") /* some exporters use the same ids in each mesh */
        if (strcmp(dn_attribute(source, "id"), url + (*url == '#')) == 0)
            return source;
    return dn_dae_follow(dae, input, "source", "source");
}

uint32_t dn_dae_integer(const dn_dae *dae, const dn_xml_element *element, const char *name,
                        uint32_t otherwise)
{
    const char *text = dn_attribute(element, name);
    if (!element || !*text)
        return otherwise;
    const char *end = dn_parse_index(text, &otherwise);
    if (!end || *end)
        DN_REFUSE_AT(dae, element, "<%.40s> has %s=\"%.40s\", not a whole number; export the mesh again",
                     element->name, name, text);
    return otherwise;
}

size_t dn_dae_stride(const dn_dae *dae, const dn_xml_element *parent)
{
    size_t stride = 1;
    DN_EACH_CHILD (input, parent, "input") {
        size_t offset = dn_dae_integer(dae, input, "offset", 0);
        stride = offset < stride ? stride : offset + 1;
    }
    return stride;
}

dn_dae_numbers dn_dae_read_numbers(dn_dae *dae, const dn_xml_element *element)
{
    dn_dae_numbers numbers = {0};
    if (!element)
        return numbers;
    const char *text = element->text;
    dn_scanner scanner = {dae->reader, text, text + strlen(text), .line = element->line};
    while (dn_scan_to_word(&scanner)) {
        double number = dn_scan_number(&scanner, "a value");
        DN_PUSH(dae->reader->context, numbers, number);
        if (numbers.count % (1 << 16) == 0)
            dn_poll(dae->reader->context);
    }
    if (scanner.comma_line && scanner.point_line)
        dn_scanner_finish(&scanner); /* which refuses it */
    dae->comma_line = dae->comma_line ? dae->comma_line : scanner.comma_line;
    return numbers;
}

void dn_dae_read_indices(const dn_dae *dae, const dn_xml_element *element, dn_dae_indices *indices)
{
    indices->count = 0;
    const char *at = element ? element->text + strspn(element->text, DN_XML_BLANKS) : "";
    for (const char *end; *at; at = end) {
        uint32_t index;
        if (!(end = dn_parse_index(at + (*at == '-'), &index)))
            DN_REFUSE_AT(dae, element, "<%.40s> has \"%.*s\", not a whole number; export the mesh again",
                         element->name, DN_QUOTE(((dn_slice){at, strcspn(at, DN_XML_BLANKS)})));
        DN_PUSH(dae->reader->context, *indices, *at == '-' && index > 0 ? UINT32_MAX : index);
        if (indices->count % (1 << 16) == 1)
            dn_poll(dae->reader->context);
    }
}

/* A <param> with no name is a gap. */
static void find_columns(const dn_xml_element *accessor, size_t columns[3])
{
    size_t found[3], count = 0, place = 0;
    DN_EACH_CHILD (param, accessor, "param") {
        if (*dn_attribute(param, "name") && count < 3)
            found[count++] = place;
        place++;
    }
    if (count == 3)
        memcpy(columns, found, sizeof found);
}

dn_dae_numbers dn_dae_read_source(dn_dae *dae, const dn_xml_element *source, size_t width)
{
    const dn_xml_element *accessor = dn_child_named(dn_child_named(source, "technique_common"), "accessor");
    const dn_xml_element *array = dn_child_named(source, "float_array");
    array = array ? array : dn_child_named(source, "int_array");
    array = array || !accessor ? array : dn_dae_follow(dae, accessor, "source", "float_array");
    dn_dae_numbers all = dn_dae_read_numbers(dae, array), taken = {0};
    size_t stride = dn_dae_integer(dae, accessor, "stride", (uint32_t)width),
           offset = dn_dae_integer(dae, accessor, "offset", 0),
           count = dn_dae_integer(dae, accessor, "count",
                                  (uint32_t)(stride > 0 ? (size_t)all.count / stride : 1)),
           columns[] = {0, 1, 2};
    if (width == 3)
        find_columns(accessor, columns);
    size_t last = width == 3 ? columns[2] : width - 1;
    if (count > 0 && (stride <= last || offset + (count - 1) * stride + last >= (size_t)all.count))
        DN_REFUSE_AT(
            dae, source,
            "<source> \"%.100s\" has fewer numbers than its <accessor> takes; correct their counts, or "
            "export the mesh again",
            dn_attribute(source, "id"));
    DN_RESERVE(dae->reader->context, taken, count * width);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++)
            DN_PUSH(dae->reader->context, taken, all.items[offset + i * stride + (k < 3 ? columns[k] : k)]);
    dn_release(dae->reader->context, all.items);
    return taken;
}
