/* Checks a glTF or GLB file for the faults that assimp names poorly or reads past. */
#include "io/json_in.h"
#include "io/read.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

enum {
    GLB_HEADER_BYTES = 20,
    COMPONENT_FLOAT = 5126,
    MODE_TRIANGLES = 4,
    MODE_FAN = 6
};

static int hex_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1;
}

void dn_decode_uri(char *uri)
{
    char *out = uri;
    for (const char *at = uri; *at; at++) {
        if (at[0] == '%' && hex_value(at[1]) >= 0 && hex_value(at[2]) >= 0) {
            *out++ = (char)(16 * hex_value(at[1]) + hex_value(at[2]));
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = 0;
}

static void parse_json(dn_reader *reader)
{
    const char *text = reader->bytes;
    size_t length = reader->byte_count;
    if (reader->format == DN_FORMAT_GLB) {
        if (strncmp(text, "glTF", length < 4 ? length : 4) != 0)
            DN_REFUSE(reader, "no GLB header; check that the file is the mesh, or export it again");
        size_t promised = length < GLB_HEADER_BYTES ? GLB_HEADER_BYTES : dn_little_endian(text + 8, 4);
        if (promised > length || (size_t)dn_little_endian(text + 12, 4) + GLB_HEADER_BYTES > length)
            DN_REFUSE(reader,
                      "truncated, the header promises %zu bytes, %zu present; copy or export the file again",
                      promised, length);
        length = dn_little_endian(text + 12, 4);
        text += GLB_HEADER_BYTES;
    }
    length = strnlen(text, length);                          /* some writers pad with zeros */
    char *valid = dn_reader_copy_text(reader, text, length); /* names may be Latin-1 */
    json_error_t error;
    int flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    reader->handles->json = dn_json_parse(reader->context, "", text, length, flags, &error);
    if (!reader->handles->json && json_error_code(&error) == json_error_invalid_utf8)
        reader->handles->json = dn_json_parse(reader->context, "", valid, strlen(valid), flags, &error);
    dn_release(reader->context, valid);
    if (reader->handles->json)
        return;
    bool cut_short = (size_t)error.position >= length && text[length - (length > 0)] != '}';
    DN_REFUSE(reader, "line %d, column %d: %s JSON (%s); copy or export the file again", error.line,
              error.column, cut_short ? "truncated" : "invalid", error.text);
}

/* Returns its bytes, if it is another file. */
static double check_buffer(dn_reader *reader, const json_t *buffer)
{
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    if (!uri || strncmp(uri, "data:", 5) == 0)
        return 0;
    const char *slash = strrchr(reader->path, '/');
    size_t folder = slash ? (size_t)(slash - reader->path) + 1 : 0;
    char *path = DN_NEW(reader->context, char, folder + strlen(uri) + 1);
    memcpy(path, reader->path, folder);
    memcpy(path + folder, uri, strlen(uri) + 1);
    struct stat status;
    if (stat(path, &status) != 0)
        dn_decode_uri(path + folder);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        dn_fail(reader->context, DN_IO_ERROR,
                "its buffer %s is missing; copy that file beside this one, or export a GLB", path + folder);
    double promised = json_number_value(json_object_get(buffer, "byteLength"));
    if ((double)status.st_size < promised)
        DN_REFUSE(reader,
                  "its buffer %s is truncated, %.0f bytes promised, %.0f present; copy it again, or run `git "
                  "lfs pull`",
                  path + folder, promised, (double)status.st_size);
    dn_release(reader->context, path);
    dn_check_file_bytes(reader, (size_t)dn_max(promised, 0));
    return dn_max(promised, 0);
}

/* The item of a top-level list that `index` names. */
static const json_t *look_up(dn_reader *reader, const char *list, const json_t *index)
{
    const json_t *items = json_object_get(reader->handles->json, list);
    if (index && !json_is_number(index))
        DN_REFUSE(reader, "an index into \"%s\" is not a number; export the file again", list);
    double number = json_number_value(index);
    if (!(number >= 0 && number < (double)json_array_size(items)))
        DN_REFUSE(reader,
                  "index out of range: item %g of \"%s\" is named, but there are %zu; export the file again",
                  number, list, json_array_size(items));
    return json_array_get(items, (size_t)number);
}

static double primitive_triangles(dn_reader *reader, const json_t *primitive)
{
    const json_t *positions = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
    const json_t *indices = json_object_get(primitive, "indices"),
                 *stated_mode = json_object_get(primitive, "mode");
    if (!positions)
        return 0;
    const json_t *type = json_object_get(look_up(reader, "accessors", positions), "componentType");
    if (!json_is_number(type))
        DN_REFUSE(reader, "the componentType of its positions is not a number; export the file again");
    if (json_number_value(type) != COMPONENT_FLOAT)
        DN_REFUSE(reader,
                  "its positions are quantized (KHR_mesh_quantization); export it without that compression");
    double count = json_number_value(
        json_object_get(look_up(reader, "accessors", indices ? indices : positions), "count"));
    double mode = stated_mode ? json_number_value(stated_mode) : MODE_TRIANGLES;
    if (mode < MODE_TRIANGLES || mode > MODE_FAN)
        return 0;
    return dn_max(mode == MODE_TRIANGLES ? floor(count / 3) : count - 2, 0);
}

static void count_nodes(dn_reader *reader, const json_t *nodes, int depth, dn_gltf_size *size)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        dn_check_nodes(reader, ++size->nodes, depth);
        const json_t *node = look_up(reader, "nodes", json_array_get(nodes, i)),
                     *mesh = json_object_get(node, "mesh");
        if (json_object_get(json_object_get(node, "extensions"), "EXT_mesh_gpu_instancing"))
            DN_REFUSE(reader, "it uses EXT_mesh_gpu_instancing; export it with a node for each instance");
        const json_t *primitives =
            mesh ? json_object_get(look_up(reader, "meshes", mesh), "primitives") : NULL;
        for (size_t k = 0; k < json_array_size(primitives); k++)
            size->triangles += primitive_triangles(reader, json_array_get(primitives, k));
        dn_check_triangle_count(reader, size->triangles);
        count_nodes(reader, json_object_get(node, "children"), depth + 1, size);
        dn_poll(reader->context);
    }
}

dn_gltf_size dn_check_gltf(dn_reader *reader)
{
    reader->up = DN_UP_Y;
    reader->unit_source = reader->up_source = DN_FRAME_FORMAT;
    parse_json(reader);
    const json_t *root = reader->handles->json;
    const json_t *buffers = json_object_get(root, "buffers"),
                 *required = json_object_get(root, "extensionsRequired");
    if (json_is_object(buffers))
        DN_REFUSE(reader, "this is glTF 1.0; export it as glTF 2.0");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && strstr(name, "meshopt_compression"))
            DN_REFUSE(reader, "it needs %s; export it without that compression", name);
    }
    dn_gltf_size size = {0};
    for (size_t i = 0; i < json_array_size(buffers); i++)
        size.buffer_bytes += check_buffer(reader, json_array_get(buffers, i));
    if (json_array_size(json_object_get(root, "scenes")) == 0)
        DN_REFUSE(reader, "it has no scene that places its meshes; export the whole scene as glTF");
    const json_t *scene = look_up(reader, "scenes", json_object_get(root, "scene"));
    count_nodes(reader, json_object_get(scene, "nodes"), 1, &size);
    json_decref(reader->handles->json);
    reader->handles->json = NULL;
    return size;
}
