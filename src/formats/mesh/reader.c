#include "formats/mesh/reader.h"

#include "formats/mesh/child.h"
#include "formats/mesh/zip.h"

#include <assimp/cimport.h>
#include <dirent.h>
#include <jansson.h>
#include <string.h>

/* The length of the valid UTF-8 sequence at `text`, or 0. */
static size_t sequence_length(const unsigned char *text, size_t available)
{
    if (text[0] < 0x80)
        return 1;
    size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC2 || text[0] > 0xF4 || length > available)
        return 0;
    uint32_t code = text[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3Fu);
    }
    bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    return overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

size_t dn_encode_utf8(char *target, uint32_t code)
{
    size_t tail = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    target[0] = (char)(tail == 0 ? code : 0xFF80u >> tail | code >> 6 * tail);
    for (size_t i = 1; i <= tail; i++)
        target[i] = (char)(0x80 | (code >> 6 * (tail - i) & 0x3F));
    return tail + 1;
}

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

/* Writes whole characters only, and a zero. Control characters become spaces. */
static void copy_as_utf8(char *target, size_t room, const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t written = 0;
    for (size_t i = 0; i < length && written + 4 < room;) {
        size_t step = sequence_length(bytes + i, length - i);
        if (step == 0) {
            target[written++] = (char)(0xC0 | bytes[i] >> 6);
            target[written++] = (char)(0x80 | (bytes[i++] & 0x3F));
        }
        for (; step > 0; step--, i++)
            target[written++] = (char)(bytes[i] < ' ' ? ' ' : bytes[i]);
    }
    target[written] = 0;
}

char *dn_reader_copy_text(dn_reader *reader, const char *text, size_t length)
{
    char *copy = DN_NEW(reader->context, char, 2 * length + 5);
    copy_as_utf8(copy, 2 * length + 5, text, length);
    return copy;
}

void dn_reader_warn(dn_reader *reader, const char *format, ...)
{
    dn_error warning;
    va_list arguments;
    va_start(arguments, format);
    dn_error_set_list(&warning, DN_OK, format, arguments);
    va_end(arguments);
    char *text = dn_reader_copy_text(reader, warning.message, strlen(warning.message));
    DN_PUSH(reader->context, reader->warnings, text);
}

void dn_reader_start_object(dn_reader *reader, dn_soup_objects *objects, const char *name, size_t length)
{
    dn_soup_object object = {dn_reader_copy_text(reader, name, length), reader->vertices.count,
                             reader->triangles.count};
    DN_PUSH(reader->context, *objects, object);
}

dn_status dn_read_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                      void *argument, dn_read_handles *handles, const char *path, dn_error *error)
{
    dn_error cause;
    dn_status status = dn_run(run, body, argument, &cause);
    if (handles->stream)
        fclose(handles->stream);
    if (handles->folder)
        closedir(handles->folder);
    json_decref(handles->json);
    dn_end_xml(handles);
    dn_end_zip(handles);
    dn_end_child(handles);
    if (handles->scene)
        aiReleaseImport(handles->scene);
    if (status != DN_OK && error) {
        dn_error whole;
        dn_error_set(&whole, status, "%.400s%s: %s", path, handles->member, cause.message);
        error->status = status;
        copy_as_utf8(error->message, sizeof error->message, whole.message, strlen(whole.message));
    }
    return status;
}

static void check_def(dn_reader *reader, const dn_read_def *def)
{
    if (def->unit != DN_AUTO && !(def->unit > 0 && isfinite(def->unit)))
        DN_REFUSE(reader, "the unit is %g; give the metres in one unit of the file, or DN_AUTO", def->unit);
    if ((unsigned)def->up > DN_UP_Z)
        DN_REFUSE(reader, "the up axis is %d; give one of dn_up_axis", (int)def->up);
}

static void apply_frame(dn_reader *reader, const dn_read_def *def)
{
    if (def->unit != DN_AUTO) {
        reader->unit = def->unit;
        reader->unit_source = DN_FRAME_CALLER;
    }
    if (def->up != DN_UP_AUTO) {
        reader->up = def->up;
        reader->up_source = DN_FRAME_CALLER;
    } else if (reader->upside_down) {
        dn_reader_warn(
            reader, "the file's up axis is a negative one, so the mesh is also turned 180 degrees about x");
    }
    bool turned_over = reader->upside_down && def->up == DN_UP_AUTO;
    /* 60 / 1000 is the double nearest to 0.06, and 60 * 0.001 need not be. */
    double divisor = round(1 / reader->unit);
    bool divide = divisor > 1 && 1 / divisor == reader->unit;
    for (int i = 0; i < reader->vertices.count; i++) {
        vec3 p = reader->vertices.items[i];
        p = divide ? v3(p.x / divisor, p.y / divisor, p.z / divisor) : v3_scale(p, reader->unit);
        if (reader->up != DN_UP_Z)
            p = reader->up == DN_UP_Y ? v3(p.x, -p.z, p.y) : v3(-p.y, -p.z, p.x);
        reader->vertices.items[i] = turned_over ? v3(p.x, -p.y, -p.z) : p;
    }
}

void dn_read_soup(dn_reader *reader, const dn_read_def *def)
{
    check_def(reader, def);
    reader->unit = 1;
    reader->up = DN_UP_Z;
    dn_progress(reader->context, "reading", 0);
    dn_reader_load(reader);
    dn_reader_start_object(reader, &reader->objects, "", 0);
    if (reader->format == DN_FORMAT_OBJ)
        dn_read_obj(reader);
    else if (reader->format == DN_FORMAT_STL)
        dn_read_stl(reader);
    else if (reader->format == DN_FORMAT_PLY)
        dn_read_ply(reader);
    else if (reader->format == DN_FORMAT_DAE)
        dn_read_dae(reader);
    else if (reader->format == DN_FORMAT_3MF)
        dn_read_3mf(reader);
    else if (reader->format == DN_FORMAT_FBX)
        dn_read_fbx(reader);
    else
        dn_read_gltf(reader);
    dn_release(reader->context, reader->bytes);
    reader->bytes = NULL;
    dn_check_vertex_count(reader, reader->vertices.count);
    if (reader->vertices.count == 0)
        DN_REFUSE(
            reader,
            "empty file: it has no vertices and no faces; export the mesh again, with its objects selected");
    apply_frame(reader, def);
}

void dn_read_vertices(dn_reader *reader, const dn_mesh_def *mesh, const dn_read_def *def)
{
    check_def(reader, def);
    reader->unit = 1;
    reader->up = DN_UP_Z;
    size_t count = mesh->vertices ? mesh->vertex_count : 0;
    dn_check_triangle_count(reader, (double)mesh->triangle_count);
    dn_check_vertex_count(reader, (double)count);
    DN_RESERVE(reader->context, reader->vertices, count);
    for (size_t i = 0; i < count; i++)
        DN_PUSH(reader->context, reader->vertices, v3_load(mesh->vertices + 3 * i));
    apply_frame(reader, def);
}

void dn_reader_release(dn_reader *reader)
{
    for (int i = 0; i < reader->objects.count; i++)
        dn_release(reader->context, reader->objects.items[i].name);
    dn_release(reader->context, reader->objects.items);
    dn_release(reader->context, reader->triangles.items);
    dn_release(reader->context, reader->vertices.items);
}
