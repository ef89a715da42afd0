#include "formats/mesh/limits.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 18,
    HEAD_BYTES = 4096,
    STL_HEADER_BYTES = 84,
    STL_TRIANGLE_BYTES = 50,
    MIN_TRIANGLE_BYTES = 2 /* a corner of a polygon, in text */
};

static void check_count(dn_reader *reader, double count, int limit, const char *things)
{
    if (count > limit)
        dn_fail(reader->context, DN_LIMIT_EXCEEDED,
                "it has more than the limit of %d %s, counting each instance; simplify it, or export its "
                "parts one by one",
                limit, things);
}

void dn_check_triangle_count(dn_reader *reader, double count)
{
    check_count(reader, count, DN_MAX_TRIANGLES, "triangles");
}

void dn_check_vertex_count(dn_reader *reader, double count)
{
    check_count(reader, count, DN_MAX_VERTICES, "vertices");
}

void dn_check_nodes(dn_reader *reader, double count, int depth)
{
    if (depth > DN_MAX_NODE_DEPTH)
        dn_fail(
            reader->context, DN_LIMIT_EXCEEDED,
            "its nodes form a loop, or nest deeper than the limit of %d; flatten the scene, and export it "
            "again",
            DN_MAX_NODE_DEPTH);
    check_count(reader, count, DN_MAX_NODES, "nodes");
}

void dn_check_file_bytes(dn_reader *reader, size_t bytes)
{
    if (bytes > DN_MAX_MESH_BYTES)
        dn_fail(reader->context, DN_LIMIT_EXCEEDED,
                "it is larger than the limit of %d MiB; decimate it, or export it as binary STL, PLY or GLB "
                "with no textures",
                DN_MAX_MESH_BYTES >> 20);
}

static bool has_keyword(const char *line, const char *end, char letter)
{
    return end - line >= 2 && line[0] == letter && (line[1] == ' ' || line[1] == '\t');
}

/* Returns a lower bound on the triangles of an OBJ line: a comment or a continued line ends the count. */
static size_t face_triangles(const char *line, const char *end)
{
    if (!has_keyword(line, end, 'f'))
        return 0;
    unsigned corners = 0;
    for (const char *at = line + 2; at < end && *at != '#' && *at != '\\' && *at != '\r'; at++)
        corners += (at[-1] <= ' ') & (at[0] > ' ');
    return corners > 2 ? corners - 2 : 0;
}

static void count_obj(dn_reader *reader, FILE *stream, char *block)
{
    size_t triangles = 0, vertices = 0, kept = 0;
    for (size_t got; (got = fread(block + kept, 1, BLOCK_BYTES - kept, stream)) > 0;) {
        const char *line = block, *end = block + kept + got;
        for (const char *next; (next = memchr(line, '\n', (size_t)(end - line))); line = next + 1) {
            triangles += face_triangles(line, next);
            vertices += has_keyword(line, next, 'v');
        }
        kept = (size_t)(end - line); /* a line that fills the block ends the count */
        memmove(block, line, kept);
        dn_check_triangle_count(reader, (double)triangles);
        dn_check_vertex_count(reader, (double)vertices);
        dn_poll(reader->context);
    }
}

static double ply_count(const char *head, size_t length, const char *words)
{
    const char *found = dn_find_bytes(head, length, words);
    return found ? (double)strtoull(found + strlen(words), NULL, 10) : 0;
}

void dn_prescan_mesh_file(dn_reader *reader, size_t size)
{
    dn_check_file_bytes(reader, size);
    if (size <= (size_t)MIN_TRIANGLE_BYTES * DN_MAX_TRIANGLES)
        return;
    FILE *stream = reader->handles->stream = fopen(reader->path, "rb");
    if (!stream)
        return; /* loading it will say why */
    char *block = DN_NEW(reader->context, char, BLOCK_BYTES);
    size_t head = fread(block, 1, HEAD_BYTES, stream);
    dn_file_format named = dn_format_of_extension(reader->path);
    /* Text read as a count would exceed any file's size. A binary STL may have bytes to spare. */
    size_t declared = dn_little_endian(block + STL_HEADER_BYTES - 4, 4);
    size_t stl_size = STL_HEADER_BYTES + STL_TRIANGLE_BYTES * declared;
    if (strncmp(block, "ply", 3) == 0) {
        dn_check_triangle_count(reader, ply_count(block, head, "\nelement face "));
        dn_check_vertex_count(reader, ply_count(block, head, "\nelement vertex "));
    } else if (size == stl_size || (size > stl_size && named == DN_FORMAT_STL)) {
        dn_check_triangle_count(reader, (double)declared);
    } else if (named == DN_FORMAT_OBJ && fseek(stream, 0, SEEK_SET) == 0) {
        count_obj(reader, stream, block);
    }
    dn_release(reader->context, block);
    reader->handles->stream = NULL;
    fclose(stream);
}
