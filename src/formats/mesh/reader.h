/* What the readers of all mesh formats share. */
#ifndef DN_FORMATS_MESH_READER_H
#define DN_FORMATS_MESH_READER_H

#include <dunnage/mesh_file.h>

#include "colliders/task/task.h"
#include "core/geometry/mesh.h"

#include <stdio.h>
#include <sys/types.h>

enum {
    DN_MAX_MESH_BYTES = 1 << 30,
    DN_MAX_NODES = 1000000, /* with each instance counted */
    DN_DEEPEST_NODE = 500,
    DN_LONGEST_PART_NAME = 1023 /* bytes that a node gives each of its instances */
};

typedef enum dn_file_format {
    DN_FORMAT_OBJ,
    DN_FORMAT_STL,
    DN_FORMAT_PLY,
    DN_FORMAT_GLTF,
    DN_FORMAT_GLB,
    DN_FORMAT_DAE,
    DN_FORMAT_FBX,
    DN_FORMAT_3MF,
    DN_FORMAT_UNKNOWN
} dn_file_format;

/* The vertices and triangles from these on, up to those of the next object. */
typedef struct dn_soup_object {
    char *name; /* UTF-8 */
    int first_vertex, first_triangle;
} dn_soup_object;

typedef DN_LIST(dn_soup_object) dn_soup_objects;

typedef struct dn_soup_triangle {
    uint32_t corners[3];
} dn_soup_triangle;

typedef DN_LIST(vec3) dn_soup_vertices;
typedef DN_LIST(dn_soup_triangle) dn_soup_triangles;

/* As an FBX file's settings state it. */
typedef struct dn_fbx_frame {
    double centimetres, axis, sign;
    int states_unit, states_up;
} dn_fbx_frame;

typedef struct dn_child {
    pid_t process; /* 0 once it has been reaped */
    int socket, status;
    bool is_open;
} dn_child;

/* What a call holds outside its context. dn_read_run closes whatever is left here. */
typedef struct dn_read_handles {
    FILE *stream;
    void *folder, *zip;
    struct dn_xml_parser *xml;
    struct json_t *json;
    const struct aiScene *scene;
    dn_child child;
    char member[260]; /* "/name" of the file in hand, when the path is a folder */
} dn_read_handles;

/* One file, as it is being read. */
typedef struct dn_reader {
    dn_context *context;
    dn_read_handles *handles;
    const char *path;
    char *bytes; /* followed by a zero */
    size_t byte_count;
    dn_file_format format;

    dn_soup_vertices vertices;
    dn_soup_triangles triangles;
    dn_soup_objects objects;
    bool names_resume; /* objects with one name are one part */
    DN_LIST(char *) warnings;

    double unit;
    dn_up_axis up;
    bool upside_down; /* the file's up axis is a negative one */
    dn_frame_source unit_source, up_source;
} dn_reader;

/* dn_run, which then closes the handles. An error message gains `path` as its start. */
dn_status dn_read_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                      void *argument, dn_read_handles *handles, const char *path, dn_error *error);

dn_read_def dn_read_def_for(dn_source_def source);

/* Reads the file into metres with z up. It may have no triangles, but has at least one object. */
void dn_read_soup(dn_reader *reader, const dn_read_def *def);

/* The same for the vertices of a mesh in memory. */
void dn_read_vertices(dn_reader *reader, const dn_mesh_def *mesh, const dn_read_def *def);

/* As dn_mesh_file_read. If `arrays` is not NULL, it stands for the file, and `path` only names it. */
dn_status dn_mesh_file_open(const char *path, const dn_mesh_def *arrays, const dn_read_def *def,
                            const dn_run_def *run, dn_mesh_file **file, dn_error *error);
void dn_reader_release(dn_reader *reader);

/* Without the file's name, which dn_read_run adds. */
#define DN_REFUSE(reader, ...) dn_fail((reader)->context, DN_INVALID_INPUT, __VA_ARGS__)
void dn_reader_warn(dn_reader *reader, const char *format, ...) DN_PRINTF(2);

/* Bytes that are not UTF-8 are taken for Latin-1. */
char *dn_reader_copy_text(dn_reader *reader, const char *text, size_t length);
void dn_reader_start_object(dn_reader *reader, dn_soup_objects *objects, const char *name, size_t length);

/* The polygon may be concave. Its corners index `vertices`. */
void dn_reader_add_polygon(dn_reader *reader, const uint32_t *corners, int count);

/* Each refuses what is past a limit. The survey reads a large file's counts without loading it. */
void dn_check_triangle_count(dn_reader *reader, double count);
void dn_check_vertex_count(dn_reader *reader, double count);
void dn_check_nodes(dn_reader *reader, double count, int depth);
void dn_check_file_bytes(dn_reader *reader, size_t bytes);
void dn_survey_file(dn_reader *reader, FILE *stream, size_t size);

/* Fills `bytes`, as UTF-8 if the file is text, and `format`. */
void dn_reader_load(dn_reader *reader);
const char *dn_format_name(dn_file_format format);
dn_file_format dn_format_of_extension(const char *path);
bool dn_is_binary_stl(const dn_reader *reader);

/* The first `word` in `length` bytes, or NULL. */
const char *dn_find_bytes(const char *bytes, size_t length, const char *word);

static inline uint32_t dn_little_endian(const char *bytes, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    return value;
}

void dn_read_obj(dn_reader *reader);
void dn_read_stl(dn_reader *reader);
void dn_read_ply(dn_reader *reader);
void dn_read_gltf(dn_reader *reader);
void dn_read_dae(dn_reader *reader);
void dn_read_3mf(dn_reader *reader);
void dn_read_fbx(dn_reader *reader);

/* Of an FBX, or a GLB of Draco meshes. `weight` is its unpacked size in bytes. */
dn_fbx_frame dn_read_with_assimp(dn_reader *reader, double weight);

/* assimp's share of that: it fills `handles->scene`, whose nodes are then multiplied out. */
void dn_import_scene(dn_reader *reader);
dn_fbx_frame dn_copy_scene(dn_reader *reader);

/* Takes the format's name, and what `reason` takes. */
#define DN_IMPORT_FAILURE(reason)                                                                            \
    "cannot be read as %s (" reason                                                                          \
    "); it may be truncated or damaged, so copy it again, or export it as OBJ or STL"
_Noreturn void dn_refuse_import(dn_reader *reader, const char *reason);

/* Turns a URI's %20 and the like into bytes, in place. */
void dn_decode_uri(char *uri);

/* Returns the bytes written, at most four. */
size_t dn_encode_utf8(char *target, uint32_t code);

#endif
