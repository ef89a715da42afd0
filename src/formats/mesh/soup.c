#include "formats/mesh/soup.h"

#include "core/base/assert.h"
#include "core/base/utf8.h"

#include <string.h>
#include <strings.h>

const char *dn_format_name(dn_file_format format)
{
    DN_ASSERT((unsigned)format <= DN_FORMAT_UNKNOWN);
    static const char names[][5] = {"OBJ", "STL", "PLY", "glTF", "GLB", "DAE", "FBX", "3MF", ""};
    return names[format];
}

dn_file_format dn_format_of_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (int format = 0; dot && format < DN_FORMAT_UNKNOWN; format++)
        if (strcasecmp(dot + 1, dn_format_name((dn_file_format)format)) == 0)
            return (dn_file_format)format;
    return DN_FORMAT_UNKNOWN;
}

const char *dn_find_bytes(const char *bytes, size_t length, const char *word)
{
    size_t word_length = strlen(word);
    for (const char *end = bytes + length; (size_t)(end - bytes) >= word_length; bytes++) {
        bytes = memchr(bytes, word[0], (size_t)(end - bytes) - word_length + 1);
        if (!bytes || memcmp(bytes, word, word_length) == 0)
            return bytes;
    }
    return NULL;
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

void dn_blank_controls(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            text[i] = ' ';
}

char *dn_reader_copy_text(dn_reader *reader, const char *text, size_t length)
{
    char *copy = DN_NEW(reader->context, char, 2 * length + 1);
    dn_blank_controls(copy, dn_copy_as_utf8(copy, 2 * length + 1, text, length));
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

void dn_reader_release(dn_reader *reader)
{
    for (int i = 0; i < reader->objects.count; i++)
        dn_release(reader->context, reader->objects.items[i].name);
    dn_release(reader->context, reader->objects.items);
    dn_release(reader->context, reader->triangles.items);
    dn_release(reader->context, reader->vertices.items);
}
