/* The unit and the objects' names in a 3MF archive. assimp reports neither. */
#include "io/read_xml.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

/* assimp calls an object this, followed by its id. */
#define MADE_UP_NAME "Object_"

enum {
    ZIP_HEADER_BYTES = 30,
    MODEL_HEAD_BYTES = 16384
};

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

static void *allocate_for_zlib(void *context, uInt count, uInt size)
{
    return dn_allocate(context, count, size);
}

static void release_for_zlib(void *context, void *block)
{
    dn_release(context, block);
}

/* Stops at about `most_bytes`, or where the data is damaged. The text ends with a zero. */
static char *unpack(const dn_reader *reader, const char *entry, size_t most_bytes)
{
    const char *data =
        entry + ZIP_HEADER_BYTES + dn_little_endian(entry + 26, 2) + dn_little_endian(entry + 28, 2);
    size_t available = (size_t)(reader->bytes + reader->byte_count - data);
    if (dn_little_endian(entry + 8, 2) == 0) { /* stored */
        available = available < most_bytes ? available : most_bytes;
        return memcpy(DN_NEW(reader->context, char, available + 1), data, available);
    }
    z_stream stream = {.next_in = (const Bytef *)data,
                       .avail_in = available < UINT_MAX ? (uInt)available : UINT_MAX,
                       .zalloc = allocate_for_zlib,
                       .zfree = release_for_zlib,
                       .opaque = reader->context};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        dn_fail(reader->context, DN_INTERNAL_ERROR,
                "zlib cannot start; check that its version is the one built with");
    char *text = NULL;
    size_t room = MODEL_HEAD_BYTES;
    do {
        text = dn_resize(reader->context, text, room + 1, 1);
        stream.next_out = (Bytef *)text + stream.total_out;
        stream.avail_out = (uInt)(room - stream.total_out);
        room *= 2;
    } while (inflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out == 0 &&
             stream.total_out < most_bytes);
    inflateEnd(&stream);
    return text;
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
    char *head = unpack(reader, entry, MODEL_HEAD_BYTES);
    const char *model = dn_xml_find_tag(head, head + strlen(head), "<model");
    if (!model)
        DN_REFUSE(reader,
                  "the archive's model is damaged, with no <model> element; copy or export the file again");

    dn_word unit = dn_xml_attribute(model, "unit");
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

static bool is_made_up_for(const char *name, dn_word id)
{
    size_t start = strlen(MADE_UP_NAME);
    return strncmp(name, MADE_UP_NAME, start) == 0 && dn_word_is(id, name + start);
}

void dn_read_3mf_names(dn_reader *reader)
{
    char *model = unpack(reader, find_model_entry(reader), INT_MAX);
    const char *end = model + strlen(model);
    dn_soup_object *objects = reader->objects.items;
    bool *renamed = DN_NEW(reader->context, bool, reader->objects.count);
    for (const char *tag = model; (tag = dn_xml_find_tag(tag, end, "<object"));) {
        dn_word id = dn_xml_attribute(tag, "id"), name = dn_xml_attribute(tag, "name");
        for (int i = 0; name.length > 0 && i < reader->objects.count; i++) {
            if (renamed[i] || !is_made_up_for(objects[i].name, id))
                continue;
            dn_release(reader->context, objects[i].name);
            objects[i].name = dn_xml_copy_text(reader, name);
            renamed[i] = true;
        }
    }
    dn_release(reader->context, renamed);
    dn_release(reader->context, model);
}
