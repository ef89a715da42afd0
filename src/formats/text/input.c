#include "formats/text/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool dn_load_file(int folder, const char *path, void *bytes, size_t size, size_t *length)
{
    *length = 0;
    int descriptor = openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t count = 0;
    while (*length < size && (count = read(descriptor, (char *)bytes + *length, size - *length)) > 0)
        *length += (size_t)count;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return count >= 0;
}

size_t dn_encode_utf8(char *target, uint32_t code)
{
    size_t tail = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    target[0] = (char)(tail == 0 ? code : 0xFF80u >> tail | code >> 6 * tail);
    for (size_t i = 1; i <= tail; i++)
        target[i] = (char)(0x80 | (code >> 6 * (tail - i) & 0x3F));
    return tail + 1;
}

static void put_utf8(dn_writer *out, uint32_t code)
{
    char bytes[4];
    dn_put_bytes(out, bytes, dn_encode_utf8(bytes, code));
}

static dn_writer from_utf16(dn_context *context, const unsigned char *bytes, size_t length, int high_byte)
{
    dn_writer out = dn_writer_in_memory(context);
    uint32_t first_half = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + high_byte] << 8 | bytes[i + 1 - high_byte];
        if (unit >> 10 == 0xDC00 >> 10 && first_half)
            put_utf8(&out, 0x10000 + ((first_half & 0x3FF) << 10) + (unit & 0x3FF));
        else if (unit >> 10 != 0xD800 >> 10)
            put_utf8(&out, unit);
        first_half = unit >> 10 == 0xD800 >> 10 ? unit : 0;
    }
    return out;
}

/* The text starts with an ASCII character, so a zero among the first two bytes gives UTF-16 away. */
const char *dn_decode_text(dn_context *context, dn_writer bytes)
{
    const unsigned char *start = (const unsigned char *)dn_writer_text(&bytes);
    if (bytes.length >= 2 && (start[1] == 0 || (start[0] == 0xFF && start[1] == 0xFE)))
        bytes = from_utf16(context, start, bytes.length, 1);
    else if (bytes.length >= 2 && (start[0] == 0 || (start[0] == 0xFE && start[1] == 0xFF)))
        bytes = from_utf16(context, start, bytes.length, 0);
    const char *text = dn_writer_text(&bytes);
    if (strlen(text) < bytes.length)
        return NULL;
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}
