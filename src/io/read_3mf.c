/* The unit and the objects' names in a 3MF archive, which assimp does not report, and its size. */
#include "io/read_xml.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

/* assimp calls an object this, followed by its id. */
#define MADE_UP_NAME "Object_"

enum {
    ZIP_HEADER_BYTES = 30,
    MODEL_HEAD_BYTES = 16384,
    MOST_MODEL_BYTES = 256 << 20 /* unpacked */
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

static const char *data_of(const char *entry)
{
    return entry + ZIP_HEADER_BYTES + dn_little_endian(entry + 26, 2) + dn_little_endian(entry + 28, 2);
}

static size_t bytes_from(const dn_reader *reader, const char *at)
{
    return (size_t)(reader->bytes + reader->byte_count - at);
}

static bool is_stored(const char *entry)
{
    return dn_little_endian(entry + 8, 2) == 0;
}

static void start_inflating(const dn_reader *reader, const char *entry, z_stream *stream)
{
    *stream = (z_stream){.next_in = (const Bytef *)data_of(entry),
                         .avail_in = (uInt)bytes_from(reader, data_of(entry)),
                         .zalloc = allocate_for_zlib,
                         .zfree = release_for_zlib,
                         .opaque = reader->context};
    if (inflateInit2(stream, -MAX_WBITS) != Z_OK)
        dn_fail(reader->context, DN_INTERNAL_ERROR,
                "zlib cannot start; check that its version is the one built with");
}

/* Stops at `most_bytes`, or where the data is damaged. The text ends with a zero. */
static char *unpack(const dn_reader *reader, const char *entry, size_t most_bytes)
{
    char *text = DN_NEW(reader->context, char, most_bytes + 1);
    size_t available = bytes_from(reader, data_of(entry));
    if (is_stored(entry))
        return memcpy(text, data_of(entry), available < most_bytes ? available : most_bytes);
    z_stream stream;
    start_inflating(reader, entry, &stream);
    stream.next_out = (Bytef *)text, stream.avail_out = (uInt)most_bytes;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return text;
}

/* By unpacking it, since the size that an archive states may be missing or untrue. */
size_t dn_check_3mf_size(dn_reader *reader)
{
    const char *entry = find_model_entry(reader);
    size_t size = bytes_from(reader, data_of(entry));
    if (!is_stored(entry)) {
        Bytef block[4 * MODEL_HEAD_BYTES];
        z_stream stream;
        start_inflating(reader, entry, &stream);
        do {
            dn_poll(reader->context);
            stream.next_out = block, stream.avail_out = sizeof block;
        } while (inflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.total_out <= MOST_MODEL_BYTES);
        size = stream.total_out;
        inflateEnd(&stream);
    }
    if (size > MOST_MODEL_BYTES)
        dn_fail(reader->context, DN_LIMIT_EXCEEDED,
                "its model unpacks to more than the limit of %d MiB; decimate it, or export it as binary STL",
                MOST_MODEL_BYTES >> 20);
    return size;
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

typedef struct named_id {
    long long id;
    dn_word name;
} named_id;

static int compare_ids(const void *left, const void *right)
{
    long long a = ((const named_id *)left)->id, b = ((const named_id *)right)->id;
    return (a > b) - (a < b);
}

void dn_read_3mf_names(dn_reader *reader, size_t model_bytes)
{
    char *model = unpack(reader, find_model_entry(reader), model_bytes);
    const char *end = model + strlen(model);
    DN_LIST(named_id) names = {0};
    for (const char *tag = model; (tag = dn_xml_find_tag(tag, end, "<object"));) {
        dn_word id = dn_xml_attribute(tag, "id"), name = dn_xml_attribute(tag, "name");
        if (id.text && name.length > 0)
            DN_PUSH(reader->context, names, (named_id){strtoll(id.text, NULL, 10), name});
    }
    if (names.count > 0)
        qsort(names.items, (size_t)names.count, sizeof *names.items, compare_ids);
    for (int i = 0; names.count > 0 && i < reader->objects.count; i++) {
        char **name = &reader->objects.items[i].name;
        if (strncmp(*name, MADE_UP_NAME, strlen(MADE_UP_NAME)) != 0)
            continue;
        named_id wanted = {.id = strtoll(*name + strlen(MADE_UP_NAME), NULL, 10)};
        const named_id *found =
            bsearch(&wanted, names.items, (size_t)names.count, sizeof wanted, compare_ids);
        if (found) {
            dn_release(reader->context, *name);
            *name = dn_xml_copy_text(reader, found->name);
        }
    }
    dn_release(reader->context, names.items);
    dn_release(reader->context, model);
}
