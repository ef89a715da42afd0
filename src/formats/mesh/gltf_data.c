#include "formats/mesh/gltf_data.h"

#include "formats/mesh/limits.h"
#include "formats/text/input.h"
#include "formats/text/json_in.h"
#include "formats/text/names.h"

#include <string.h>
#include <sys/stat.h>

enum {
    CHUNK_HEADER_BYTES = 8,
    BYTE = 5120,
    UNSIGNED_BYTE = 5121,
    SHORT = 5122,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125
};

static void parse_json(dn_reader *reader, const char *text, size_t length)
{
    length = strnlen(text, length); /* some writers pad with zeros */
    json_error_t error;
    int flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    reader->handles->json = dn_json_parse(reader->context, "", text, length, flags, &error);
    if (!reader->handles->json && json_error_code(&error) == json_error_invalid_utf8) {
        char *valid = dn_reader_copy_text(reader, text, length); /* names may be Latin-1 */
        reader->handles->json = dn_json_parse(reader->context, "", valid, strlen(valid), flags, &error);
        dn_release(reader->context, valid);
    }
    if (reader->handles->json)
        return;
    bool cut_short = (size_t)error.position >= length && text[length - (length > 0)] != '}';
    DN_REFUSE(reader, "line %d, column %d: %s JSON (%s); copy or export the file again", error.line,
              error.column, cut_short ? "truncated" : "invalid", error.text);
}

static void open_glb(dn_gltf *gltf)
{
    dn_reader *reader = gltf->reader;
    const char *bytes = reader->bytes;
    size_t size = reader->byte_count;
    if (strncmp(bytes, "glTF", size < 4 ? size : 4) != 0)
        DN_REFUSE(reader, "no GLB header; check that the file is the mesh, or export it again");
    size_t declared = size < DN_GLB_JSON_START ? DN_GLB_JSON_START : dn_little_endian(bytes + 8, 4);
    if (declared > size || (size_t)dn_little_endian(bytes + 12, 4) + DN_GLB_JSON_START > size)
        DN_REFUSE(reader,
                  "truncated, the header promises %zu bytes, %zu present; copy or export the file again",
                  declared, size);
    size_t end = DN_GLB_JSON_START + (size_t)dn_little_endian(bytes + 12, 4);
    parse_json(reader, bytes + DN_GLB_JSON_START, end - DN_GLB_JSON_START);
    /* Some writers leave out the padding, and some only leave it out of the length. */
    for (size_t at = end; at < end + 4 && at + CHUNK_HEADER_BYTES <= size; at++)
        if (memcmp(bytes + at + 4, "BIN", 4) == 0)
            gltf->chunk = (dn_gltf_bytes){bytes + at + CHUNK_HEADER_BYTES, size - at - CHUNK_HEADER_BYTES};
}

size_t dn_gltf_index(const dn_gltf *gltf, const char *list, const json_t *index)
{
    size_t count = json_array_size(json_object_get(gltf->root, list));
    if (index && !json_is_number(index))
        DN_REFUSE(gltf->reader, "an index into \"%s\" is not a number; export the file again", list);
    double number = json_number_value(index);
    if (!(number >= 0 && number < (double)count))
        DN_REFUSE(gltf->reader,
                  "index out of range: item %g of \"%s\" is named, but there are %zu; export the file again",
                  number, list, count);
    return (size_t)number;
}

const json_t *dn_gltf_item(const dn_gltf *gltf, const char *list, const json_t *index)
{
    return json_array_get(json_object_get(gltf->root, list), dn_gltf_index(gltf, list, index));
}

size_t dn_gltf_integer(const dn_gltf *gltf, const json_t *object, const char *key, size_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    if (value && !(json_is_number(value) && json_number_value(value) >= 0))
        DN_REFUSE(gltf->reader, "a \"%s\" is not a number of 0 or more; export the file again", key);
    return value ? (size_t)dn_min(json_number_value(value), INT32_MAX) : otherwise; /* past every limit */
}

size_t dn_gltf_count(const dn_gltf *gltf, const json_t *accessor_index)
{
    return dn_gltf_integer(gltf, dn_gltf_item(gltf, "accessors", accessor_index), "count", 0);
}

/* Returns the file that holds a buffer, or NULL if this one does. */
static char *buffer_path(const dn_reader *reader, const json_t *buffer)
{
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    if (!uri || strncmp(uri, "data:", 5) == 0)
        return NULL;
    int folder = dn_folder_length(reader->path);
    char *path = dn_format(reader->context, "%.*s%s", folder, reader->path, uri);
    struct stat status;
    if (stat(path, &status) != 0)
        dn_decode_uri(path + folder);
    return path;
}

/* Does the same, and checks the file. */
static char *find_buffer(const dn_gltf *gltf, const json_t *buffer)
{
    dn_reader *reader = gltf->reader;
    char *path = buffer_path(reader, buffer);
    if (!path)
        return NULL;
    int folder = dn_folder_length(reader->path);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        dn_fail(reader->context, DN_IO_ERROR,
                "its buffer %s is missing; copy that file beside this one, or export a GLB", path + folder);
    size_t declared = dn_gltf_integer(gltf, buffer, "byteLength", 0);
    if ((size_t)status.st_size < declared)
        DN_REFUSE(reader,
                  "its buffer %s is truncated, %zu bytes promised, %zu present; copy it again, or run `git "
                  "lfs pull`",
                  path + folder, declared, (size_t)status.st_size);
    dn_check_file_bytes(reader, declared);
    return path;
}

static dn_gltf_bytes read_buffer(dn_reader *reader, const char *path, size_t size)
{
    dn_bytes bytes = dn_read_file(reader->context, AT_FDCWD, path, size);
    if (!bytes.at || bytes.count < size)
        dn_fail(reader->context, DN_IO_ERROR, "cannot read its buffer %s; check its permissions", path);
    return (dn_gltf_bytes){bytes.at, size};
}

static dn_gltf_bytes decode_base64(dn_reader *reader, const char *uri)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char values[256] = {0}; /* each plus one */
    for (int i = 0; digits[i]; i++)
        values[(int)digits[i]] = (unsigned char)(i + 1);
    const char *at = strstr(uri, ";base64,");
    at = at ? at + strlen(";base64,") : uri;
    char *bytes = DN_NEW(reader->context, char, strlen(at));
    size_t count = 0;
    for (uint32_t bits = 0, held = 0; *at && *at != '='; at++) {
        uint32_t value = values[(unsigned char)*at];
        if (value == 0 && !strchr(" \r\n", *at))
            DN_REFUSE(reader, "a buffer's data is not base64 at \"%.20s\"; export the file again", at);
        if (value == 0)
            continue;
        bits = bits << 6 | (value - 1);
        if ((held += 6) >= 8)
            bytes[count++] = (char)(bits >> (held -= 8));
    }
    return (dn_gltf_bytes){bytes, count};
}

static dn_gltf_bytes load_buffer(dn_gltf *gltf, const json_t *index)
{
    dn_gltf_bytes *bytes = &gltf->buffers[dn_gltf_index(gltf, "buffers", index)];
    if (bytes->at)
        return *bytes;
    const json_t *buffer = dn_gltf_item(gltf, "buffers", index);
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    if (!uri)
        return bytes == gltf->buffers ? gltf->chunk : *bytes;
    char *path = find_buffer(gltf, buffer);
    *bytes = path ? read_buffer(gltf->reader, path, dn_gltf_integer(gltf, buffer, "byteLength", 0))
                  : decode_base64(gltf->reader, uri);
    dn_release(gltf->reader->context, path);
    return *bytes;
}

dn_gltf_bytes dn_gltf_buffer_view(dn_gltf *gltf, const json_t *index)
{
    const json_t *view = dn_gltf_item(gltf, "bufferViews", index);
    dn_gltf_bytes buffer = load_buffer(gltf, json_object_get(view, "buffer"));
    size_t start = dn_gltf_integer(gltf, view, "byteOffset", 0),
           size = dn_gltf_integer(gltf, view, "byteLength", 0);
    if (!buffer.at || start + size > buffer.count)
        DN_REFUSE(gltf->reader,
                  "truncated, buffer view %g ends at byte %zu of %zu; copy or export the file again",
                  json_number_value(index), start + size, buffer.count);
    return (dn_gltf_bytes){buffer.at + start, size};
}

/* This is the memory layout of an accessor, or of the indices or values of a sparse one. */
typedef struct layout {
    const char *start;
    size_t type, width, bytes, stride; /* `bytes` is of one number */
    bool is_normalized;
} layout;

/* `where` names the buffer view, and `kind` the type. */
static layout lay_out(dn_gltf *gltf, const json_t *where, const json_t *kind, size_t count, size_t width)
{
    layout self = {.type = dn_gltf_integer(gltf, kind, "componentType", 0),
                   .width = width,
                   .is_normalized = json_is_true(json_object_get(kind, "normalized"))};
    if (self.type < BYTE || self.type > DN_GLTF_FLOAT || self.type == UNSIGNED_INT - 1)
        DN_REFUSE(gltf->reader, "an accessor has the unknown componentType %zu; export the file again",
                  self.type);
    self.bytes = self.type <= UNSIGNED_BYTE ? 1 : self.type <= UNSIGNED_SHORT ? 2 : 4;
    const json_t *index = json_object_get(where, "bufferView");
    dn_gltf_bytes view = dn_gltf_buffer_view(gltf, index);
    size_t offset = dn_gltf_integer(gltf, where, "byteOffset", 0), size = width * self.bytes;
    self.stride = dn_gltf_integer(gltf, dn_gltf_item(gltf, "bufferViews", index), "byteStride", 0);
    self.stride = self.stride > 0 ? self.stride : size;
    if (count > 0 && offset + (count - 1) * self.stride + size > view.count)
        DN_REFUSE(
            gltf->reader,
            "buffer view %g has %zu bytes, too few for its accessor's %zu elements; export the file again",
            json_number_value(index), view.count, count);
    self.start = view.at + (count > 0 ? offset : 0);
    return self;
}

static void read_element(const layout *self, size_t element, double *numbers)
{
    const char *at = self->start + element * self->stride;
    for (size_t i = 0; i < self->width; i++, at += self->bytes) {
        uint32_t bits = dn_little_endian(at, (int)self->bytes);
        if (self->type == DN_GLTF_FLOAT) {
            float value;
            memcpy(&value, &bits, sizeof value);
            numbers[i] = value;
            continue;
        }
        bool is_signed = self->type == BYTE || self->type == SHORT;
        double range = (double)((uint64_t)1 << 8 * self->bytes), top = is_signed ? range / 2 - 1 : range - 1;
        double value = bits > top ? bits - range : bits;
        numbers[i] = self->is_normalized ? dn_max(value / top, -1) : value;
    }
}

static void apply_sparse(dn_gltf *gltf, const json_t *accessor, double *numbers, size_t count, size_t width)
{
    const json_t *sparse = json_object_get(accessor, "sparse"), *where = json_object_get(sparse, "indices");
    size_t changes = dn_gltf_integer(gltf, sparse, "count", 0);
    if (changes == 0)
        return;
    layout indices = lay_out(gltf, where, where, changes, 1);
    layout values = lay_out(gltf, json_object_get(sparse, "values"), accessor, changes, width);
    for (size_t i = 0; i < changes; i++) {
        double target;
        read_element(&indices, i, &target);
        if (!(target >= 0 && target < (double)count))
            DN_REFUSE(gltf->reader,
                      "index out of range: a sparse accessor names element %g of %zu; export the file again",
                      target, count);
        read_element(&values, i, numbers + width * (size_t)target);
    }
}

double *dn_gltf_read_accessor(dn_gltf *gltf, const json_t *index, size_t count, size_t width)
{
    const json_t *accessor = dn_gltf_item(gltf, "accessors", index);
    const char *type = json_string_value(json_object_get(accessor, "type"));
    const char *wanted = width == 1 ? "SCALAR" : width == 3 ? "VEC3" : width == 4 ? "VEC4" : "MAT4";
    if (!type || strcmp(type, wanted) != 0 || dn_gltf_count(gltf, index) < count)
        DN_REFUSE(gltf->reader, "accessor %g should have %zu elements of type %s; export the file again",
                  json_number_value(index), count, wanted);
    dn_poll(gltf->reader->context);
    bool is_stored = json_object_get(accessor, "bufferView") != NULL; /* or else it is all zeros */
    layout stored = is_stored ? lay_out(gltf, accessor, accessor, count, width) : (layout){0};
    double *numbers = dn_allocate(gltf->reader->context, count, width * sizeof *numbers);
    for (size_t i = 0; is_stored && i < count; i++)
        read_element(&stored, i, numbers + i * width);
    apply_sparse(gltf, accessor, numbers, count, width);
    return numbers;
}

static void check_extension(dn_reader *reader, const char *name)
{
    /* The first four are read. An extension whose name has one of the other words leaves the shape alone. */
    static const char harmless[][28] = {DN_DRACO,
                                        "KHR_mesh_quantization",
                                        "EXT_mesh_gpu_instancing",
                                        "KHR_node_visibility",
                                        "material",
                                        "texture",
                                        "light",
                                        "technique",
                                        "animation",
                                        "audio",
                                        "xmp",
                                        "physics",
                                        "implicit_shapes",
                                        "interactivity",
                                        "selectability",
                                        "hoverability",
                                        "MSFT_lod"};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        if (strstr(name, harmless[i]))
            return;
    DN_REFUSE(reader, "it needs %.100s, which is not read; export it without that %s", name,
              strstr(name, "compression") ? "compression" : "extension");
}

static dn_gltf parse(dn_reader *reader)
{
    dn_gltf gltf = {.reader = reader};
    if (reader->format == DN_FORMAT_GLB)
        open_glb(&gltf);
    else
        parse_json(reader, reader->bytes, reader->byte_count);
    gltf.root = reader->handles->json;
    return gltf;
}

dn_texts dn_gltf_buffer_paths(dn_reader *reader)
{
    dn_texts paths = {0};
    const json_t *buffers = json_object_get(parse(reader).root, "buffers");
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const char *path = buffer_path(reader, json_array_get(buffers, i));
        if (path)
            DN_PUSH(reader->context, paths, path);
    }
    return paths;
}

dn_gltf dn_open_gltf(dn_reader *reader)
{
    dn_gltf gltf = parse(reader);
    const json_t *buffers = json_object_get(gltf.root, "buffers"),
                 *required = json_object_get(gltf.root, "extensionsRequired");
    if (json_is_object(buffers))
        DN_REFUSE(reader, "this is glTF 1.0; export it as glTF 2.0");
    for (size_t i = 0; i < json_array_size(required); i++)
        if (json_is_string(json_array_get(required, i)))
            check_extension(reader, json_string_value(json_array_get(required, i)));
    for (size_t i = 0; i < json_array_size(buffers); i++)
        dn_release(reader->context, find_buffer(&gltf, json_array_get(buffers, i)));
    gltf.buffers = DN_NEW(reader->context, dn_gltf_bytes, json_array_size(buffers));
    return gltf;
}

void dn_close_gltf(dn_gltf *gltf)
{
    for (size_t i = 0; i < json_array_size(json_object_get(gltf->root, "buffers")); i++)
        dn_release(gltf->reader->context, (char *)gltf->buffers[i].at);
    dn_release(gltf->reader->context, gltf->buffers);
    json_decref(gltf->reader->handles->json);
    gltf->reader->handles->json = NULL;
}
