#include "formats/mesh/load.h"

#include "formats/mesh/limits.h"
#include "formats/mesh/stl.h"
#include "formats/text/input.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define FORMATS "OBJ, STL, PLY, glTF, GLB, DAE, FBX or 3MF"

enum {
    HEAD_BYTES = 4096
};

static _Noreturn void fail_to_read(dn_reader *reader)
{
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    dn_fail(reader->context, DN_IO_ERROR, "cannot read the file (%s); check the path and its permissions",
            reason);
}

static void hold(dn_reader *reader, dn_bytes bytes)
{
    reader->bytes = bytes.at;
    reader->byte_count = bytes.count;
}

static void load_bytes(dn_reader *reader)
{
    struct stat status;
    if (stat(reader->path, &status) != 0)
        fail_to_read(reader);
    if (S_ISDIR(status.st_mode))
        DN_REFUSE(reader, "this is a directory; name the mesh files in it");
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        DN_REFUSE(reader, "this is a device or a socket; name a mesh file");
    if (S_ISREG(status.st_mode))
        dn_prescan_mesh_file(reader, (size_t)status.st_size);
    hold(reader, dn_read_file(reader->context, AT_FDCWD, reader->path, DN_MAX_MESH_BYTES + 1));
    if (!reader->bytes)
        fail_to_read(reader);
    dn_check_file_bytes(reader, reader->byte_count);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static size_t head_length(const dn_reader *reader)
{
    return reader->byte_count < HEAD_BYTES ? reader->byte_count : HEAD_BYTES;
}

static bool head_has(const dn_reader *reader, const char *word)
{
    return dn_find_bytes(reader->bytes, head_length(reader), word) != NULL;
}

static void refuse_known_non_meshes(dn_reader *reader, const char *start)
{
    if (starts_with(start, "version https://git-lfs"))
        DN_REFUSE(reader, "this is a Git LFS pointer, not the mesh; run `git lfs pull`");
    if (starts_with(start, "/annex/objects/"))
        DN_REFUSE(reader, "this is a git-annex pointer, not the mesh; run `git annex get`");
    if (strncasecmp(start, "<!DOCTYPE html", 14) == 0 || strncasecmp(start, "<html", 5) == 0)
        DN_REFUSE(reader, "this is a web page, not the mesh; download the raw file");
    if (starts_with(start, "\x1F\x8B"))
        DN_REFUSE(reader, "this is a gzip archive; unpack it first");
    if (starts_with(start, "ISO-10303"))
        DN_REFUSE(reader, "this is a STEP model, which has no triangles; export it as " FORMATS);
    if (starts_with(start, "<") &&
        (head_has(reader, "<robot") || head_has(reader, "<mujoco") || head_has(reader, "<sdf")))
        DN_REFUSE(reader, "this is a robot or scene description; name the mesh files that it refers to");
}

static bool has_obj_vertex(const dn_reader *reader)
{
    static const char starts[][4] = {"\nv ", "\nv\t", "\rv "};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(reader->bytes, starts[i] + 1) ||
            dn_find_bytes(reader->bytes, reader->byte_count, starts[i]))
            return true;
    return false;
}

static dn_file_format format_of_contents(dn_reader *reader)
{
    if (starts_with(reader->bytes, "glTF") && dn_little_endian(reader->bytes + 4, 4) < 256)
        return DN_FORMAT_GLB;
    if (starts_with(reader->bytes, "Kaydara FBX Binary"))
        return DN_FORMAT_FBX;
    if (starts_with(reader->bytes, "PK\x03\x04"))
        return DN_FORMAT_3MF;
    if (dn_is_binary_stl(reader))
        return DN_FORMAT_STL;

    hold(reader, dn_decode_text(reader->context, (dn_bytes){reader->bytes, reader->byte_count}));
    const char *start = reader->bytes + strspn(reader->bytes, " \t\r\n");
    if (start == reader->bytes + reader->byte_count)
        DN_REFUSE(reader, "empty file; export or copy the mesh again");
    refuse_known_non_meshes(reader, start);
    if (strncasecmp(start, "ply", 3) == 0 && start[3] && strchr(" \t\r\n", start[3]) &&
        head_has(reader, "format"))
        return DN_FORMAT_PLY;
    if (memchr(reader->bytes, 0, head_length(reader) < 134 ? head_length(reader) : 134))
        return DN_FORMAT_UNKNOWN;
    if (start[0] == '{' && dn_find_bytes(reader->bytes, reader->byte_count, "\"asset\""))
        return DN_FORMAT_GLTF;
    if (start[0] == '<' && head_has(reader, "<COLLADA"))
        return DN_FORMAT_DAE;
    if (head_has(reader, "FBXHeaderExtension:"))
        return DN_FORMAT_FBX;
    if (strncasecmp(start, "solid", 5) == 0 && (head_has(reader, "facet") || head_has(reader, "FACET")))
        return DN_FORMAT_STL;
    return has_obj_vertex(reader) ? DN_FORMAT_OBJ : DN_FORMAT_UNKNOWN;
}

void dn_reader_load(dn_reader *reader)
{
    load_bytes(reader);
    dn_file_format named = dn_format_of_extension(reader->path), found = format_of_contents(reader);
    reader->format = found == DN_FORMAT_UNKNOWN ? named : found;
    if (reader->format == DN_FORMAT_UNKNOWN)
        DN_REFUSE(reader, "unknown format; export the mesh as " FORMATS);
    if (named != DN_FORMAT_UNKNOWN && named != reader->format)
        dn_reader_warn(reader, "the extension says %s, but the file is %s and is read as that",
                       dn_format_name(named), dn_format_name(reader->format));
}
