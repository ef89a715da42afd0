/* The unit and up axis that DAE and 3MF files state. assimp reports neither. */
#include "io/read_text.h"

#include <string.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

#define XML_BLANKS " \t\r\n"

enum {
    ZIP_HEADER_BYTES = 30,
    MODEL_HEAD_BYTES = 16384
};

/* What follows the name in the first such opening tag, or NULL. `tag` starts with its "<". */
static const char *find_tag(const char *text, const char *end, const char *tag)
{
    size_t length = strlen(tag);
    while (text && (text = memchr(text, '<', (size_t)(end - text)))) {
        if (strncmp(text, tag, length) == 0 && text[length] && strchr(XML_BLANKS "/>", text[length]))
            return text + length;
        text = strncmp(text, "<!--", 4) == 0 ? dn_find_bytes(text, (size_t)(end - text), "-->") : text + 1;
    }
    return NULL;
}

/* Its text is NULL if the tag has no such attribute. */
static dn_word find_attribute(const char *at, const char *name)
{
    while (at) {
        at += strspn(at, XML_BLANKS);
        dn_word key = {at, strcspn(at, XML_BLANKS "=>")};
        at += key.length;
        at += strspn(at, XML_BLANKS "=");
        const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (close && dn_word_is(key, name))
            return (dn_word){at + 1, (size_t)(close - at - 1)};
        at = close ? close + 1 : NULL;
    }
    return (dn_word){NULL, 0};
}

void dn_read_dae_frame(dn_reader *reader)
{
    const char *text = reader->bytes, *end = text + reader->byte_count;
    if (!find_tag(text, end, "<COLLADA"))
        DN_REFUSE(reader, "no <COLLADA> element; check that the file is the mesh, or export it again");
    if (!dn_find_bytes(text, reader->byte_count, "</COLLADA"))
        DN_REFUSE(reader, "truncated, </COLLADA> is missing; copy or export the file again");
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    end = dn_find_bytes(text, reader->byte_count, "</asset");
    if (!end)
        return;

    dn_word metres = find_attribute(find_tag(text, end, "<unit"), "meter");
    if (metres.text) {
        char mark;
        if (!dn_parse_number(metres.text + strspn(metres.text, XML_BLANKS), &reader->unit, &mark) ||
            !(reader->unit > 0 && isfinite(reader->unit)))
            DN_REFUSE(reader, "<unit> has meter=\"%.*s\"; write a length above 0, such as 0.001",
                      DN_QUOTE(metres));
        reader->unit_source = DN_FRAME_FILE;
    }
    const char *up = find_tag(text, end, "<up_axis");
    if (up && *up != '/') {
        up += strspn(up, XML_BLANKS ">");
        dn_word axis = {up, strcspn(up, XML_BLANKS "<")};
        if (!dn_word_is(axis, "x_up") && !dn_word_is(axis, "y_up") && !dn_word_is(axis, "z_up"))
            DN_REFUSE(reader, "<up_axis> is \"%.*s\"; write X_UP, Y_UP or Z_UP", DN_QUOTE(axis));
        reader->up = dn_word_is(axis, "x_up") ? DN_UP_X : dn_word_is(axis, "y_up") ? DN_UP_Y : DN_UP_Z;
        reader->up_source = DN_FRAME_FILE;
    }
}

/* The zip entry of the root model, or else of any model. */
static const char *find_model_entry(const dn_reader *reader)
{
    const char *end = reader->bytes + reader->byte_count, *found = NULL;
    for (const char *at = reader->bytes; (at = dn_find_bytes(at, (size_t)(end - at), "PK\x03\x04"));
         at += 4) {
        if (end - at < ZIP_HEADER_BYTES)
            break;
        size_t length = dn_little_endian(at + 26, 2);
        if (length < 6 || (size_t)(end - at) < ZIP_HEADER_BYTES + length + dn_little_endian(at + 28, 2))
            continue;
        const char *name_end = at + ZIP_HEADER_BYTES + length;
        if (length >= 13 && strncasecmp(name_end - 13, "3dmodel.model", 13) == 0)
            return at;
        if (!found && strncasecmp(name_end - 6, ".model", 6) == 0)
            found = at;
    }
    return found;
}

static void unpack_head(const dn_reader *reader, const char *entry, char *head)
{
    const char *data =
        entry + ZIP_HEADER_BYTES + dn_little_endian(entry + 26, 2) + dn_little_endian(entry + 28, 2);
    size_t available = (size_t)(reader->bytes + reader->byte_count - data);
    available = available < MODEL_HEAD_BYTES ? available : MODEL_HEAD_BYTES;
    if (dn_little_endian(entry + 8, 2) == 0) { /* stored */
        memcpy(head, data, available);
        return;
    }
    z_stream stream = {.next_in = (const Bytef *)data,
                       .avail_in = (uInt)available,
                       .next_out = (Bytef *)head,
                       .avail_out = MODEL_HEAD_BYTES};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        dn_fail(reader->context, DN_OUT_OF_MEMORY, "out of memory: no room to unpack the archive");
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
}

void dn_read_3mf_frame(dn_reader *reader)
{
    static const struct {
        char name[12];
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 0.001}, {"centimeter", 0.01},
                 {"inch", 0.0254}, {"foot", 0.3048},      {"meter", 1}};

    if (!dn_find_bytes(reader->bytes, reader->byte_count, "PK\x05\x06"))
        DN_REFUSE(
            reader,
            "truncated or not a 3MF archive, its zip directory is missing; copy or export the file again");
    const char *entry = find_model_entry(reader);
    if (!entry)
        DN_REFUSE(reader, "this is a zip archive with no 3MF model; unpack it and name the mesh inside");
    char *head = DN_NEW(reader->context, char, MODEL_HEAD_BYTES + 1);
    unpack_head(reader, entry, head);
    const char *model = find_tag(head, head + strlen(head), "<model");
    if (!model)
        DN_REFUSE(reader,
                  "the archive's model is damaged, with no <model> element; copy or export the file again");

    dn_word unit = find_attribute(model, "unit");
    reader->unit = unit.text ? 0 : 0.001;
    reader->unit_source = unit.text ? DN_FRAME_FILE : DN_FRAME_FORMAT;
    reader->up_source = DN_FRAME_FORMAT;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (dn_word_is(unit, units[i].name))
            reader->unit = units[i].metres;
    if (reader->unit == 0)
        DN_REFUSE(reader,
                  "<model> has unit=\"%.*s\"; write micron, millimeter, centimeter, inch, foot or meter",
                  DN_QUOTE(unit));
    dn_release(reader->context, head);
}
