/* The types and helpers that all mesh readers share. A reader fills a triangle soup: vertices and
 * triangles as the file has them, before any welding or repair. */
#ifndef DN_FORMATS_MESH_SOUP_H
#define DN_FORMATS_MESH_SOUP_H

#include <dunnage/mesh_file.h>

#include "core/geometry/mesh.h"

#include <stdio.h>
#include <sys/types.h>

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

/* An object owns the vertices and triangles from its first ones up to those of the next object. */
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

typedef struct dn_child {
    pid_t process; /* 0 once it has been reaped */
    int socket, status;
    bool is_open;
} dn_child;

/* A read holds these resources outside its context. dn_read_run closes whatever is left here. */
typedef struct dn_read_handles {
    FILE *stream;
    void *folder, *zip;
    struct dn_xml_parser *xml;
    struct json_t *json;
    const struct aiScene *scene;
    dn_child child;
    char member[260]; /* "/name" of the file in hand, when the path is a folder */
} dn_read_handles;

/* This is the state of one file while it is read. */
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
    bool merges_same_names; /* objects with one name are one part */
    DN_LIST(char *) warnings;

    double unit;
    dn_up_axis up;
    bool upside_down; /* the file's up axis is a negative one */
    dn_frame_source unit_source, up_source;
} dn_reader;

void dn_reader_release(dn_reader *reader);

/* Fails with bad input. The message omits the file's name, which dn_read_run adds. */
#define DN_REFUSE(reader, ...) dn_fail((reader)->context, DN_INVALID_INPUT, __VA_ARGS__)
void dn_reader_warn(dn_reader *reader, const char *format, ...) DN_PRINTF(2);
void dn_reader_start_object(dn_reader *reader, dn_soup_objects *objects, const char *name, size_t length);

/* Turns control characters into spaces. The second does so in a copy as valid UTF-8. */
void dn_blank_controls(char *text, size_t length);
char *dn_reader_copy_text(dn_reader *reader, const char *text, size_t length);

const char *dn_format_name(dn_file_format format);
dn_file_format dn_format_of_extension(const char *path);

/* Returns the first `word` in `length` bytes, or NULL. */
const char *dn_find_bytes(const char *bytes, size_t length, const char *word);

/* Decodes a URI's percent-encoding in place. */
void dn_decode_uri(char *uri);

static inline uint32_t dn_little_endian(const char *bytes, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    return value;
}

#endif
