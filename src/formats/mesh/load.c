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
    if (errno == ENOMEM)
        dn_fail(reader->context, DN_OUT_OF_MEMORY, "out of memory");
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    dn_fail(reader->context, DN_IO_ERROR, "cannot read the file (%s); check the path and its permissions",
            reason);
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
    FILE *stream = reader->handles->stream = fopen(reader->path, "rb");
    if (!stream)
        fail_to_read(reader);
    if (S_ISREG(status.st_mode)) {
        dn_prescan_mesh_file(reader, stream, (size_t)status.st_size);
        if (fseek(stream, 0, SEEK_SET) != 0)
            fail_to_read(reader);
    }
    for (size_t room = (size_t)status.st_size + HEAD_BYTES; !feof(stream);
         room *= 2) { /* a pipe has no size */
        dn_check_file_bytes(reader, reader->byte_count);
        room = room > DN_MAX_MESH_BYTES ? DN_MAX_MESH_BYTES + 1 : room;
        reader->bytes = dn_resize(reader->context, reader->bytes, room + 1, 1);
        reader->byte_count += fread(reader->bytes + reader->byte_count, 1, room - reader->byte_count, stream);
        if (ferror(stream)) {
            dn_poll(reader->context); /* Ctrl-C interrupts a read */
            fail_to_read(reader);
        }
    }
    reader->handles->stream = NULL;
    fclose(stream);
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

static uint32_t utf16_code_unit(const char *bytes, bool big_endian)
{
    return (uint32_t)(unsigned char)bytes[big_endian] | (uint32_t)(unsigned char)bytes[!big_endian] << 8;
}

/* With a byte-order mark or without: nearly all of a mesh's text is ASCII. */
static bool is_utf16(const dn_reader *reader, bool big_endian)
{
    size_t units = head_length(reader) / 2, plain = 0;
    for (size_t i = 0; i < units; i++) {
        uint32_t unit = utf16_code_unit(reader->bytes + 2 * i, big_endian);
        plain += (unit >= '\t' && unit < 0x7F) || unit == 0xFEFF;
    }
    return units > 0 && 4 * plain >= 3 * units;
}

static void decode_utf16(dn_reader *reader, bool big_endian)
{
    size_t units = reader->byte_count / 2, length = 0;
    char *text = DN_NEW(reader->context, char, 3 * units + 1);
    for (size_t i = 0; i < units; i++) {
        uint32_t code = utf16_code_unit(reader->bytes + 2 * i, big_endian);
        uint32_t next = i + 1 < units ? utf16_code_unit(reader->bytes + 2 * i + 2, big_endian) : 0;
        if (code >> 10 == 0x36 && next >> 10 == 0x37) { /* a surrogate pair */
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            i++;
        }
        length += dn_encode_utf8(text + length, code);
    }
    dn_release(reader->context, reader->bytes);
    reader->bytes = text;
    reader->byte_count = length;
}

static void decode_text(dn_reader *reader)
{
    if (is_utf16(reader, false) || is_utf16(reader, true))
        decode_utf16(reader, !is_utf16(reader, false));
    while (starts_with(reader->bytes, "\xEF\xBB\xBF")) {
        reader->byte_count -= 3;
        memmove(reader->bytes, reader->bytes + 3, reader->byte_count + 1);
    }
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

    decode_text(reader);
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
