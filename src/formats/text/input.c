#include "formats/text/input.h"

#include <dunnage/input.h>

#include "core/base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096,
    BYTES_PER_POLL = 1 << 24
};

typedef struct reading {
    int descriptor, cause;
    size_t max_bytes;
    dn_bytes bytes;
} reading;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void read_all(dn_context *context, void *argument)
{
    reading *self = argument;
    dn_bytes *bytes = &self->bytes;
    struct stat status;
    size_t expected = fstat(self->descriptor, &status) == 0 ? (size_t)status.st_size : 0, room = 0;
    for (ssize_t count = 1; count != 0 && !self->cause;) {
        if (bytes->count == room && (room < self->max_bytes || !bytes->at)) { /* a pipe has no size */
            room = smaller(room > 0 ? 2 * room : expected + HEAD_BYTES, self->max_bytes);
            bytes->at = dn_resize(context, bytes->at, room + 1, 1);
        }
        count =
            read(self->descriptor, bytes->at + bytes->count, smaller(room - bytes->count, BYTES_PER_POLL));
        if (count >= 0)
            bytes->count += (size_t)count;
        else if (errno != EINTR)
            self->cause = errno;
        if (count < 0 || count == BYTES_PER_POLL || dn_is_stopped(dn_run_of(context)))
            dn_poll(context); /* Ctrl-C interrupts a read */
    }
}

dn_bytes dn_read_file(dn_context *context, int folder, const char *path, size_t max_bytes)
{
    reading self = {.descriptor = openat(folder, path, O_RDONLY | O_CLOEXEC), .max_bytes = max_bytes};
    if (self.descriptor < 0) {
        self.cause = errno;
        dn_poll(context); /* Ctrl-C interrupts the wait for a pipe's writer */
    } else {
        bool is_done = dn_try(context, read_all, &self);
        close(self.descriptor);
        if (!is_done)
            dn_poll(context);
    }
    if (self.cause == ENOMEM)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    errno = self.cause;
    return self.cause ? (dn_bytes){0} : self.bytes;
}

dn_bytes dn_copy_bytes(dn_context *context, const void *bytes, size_t count)
{
    return (dn_bytes){memcpy(DN_NEW(context, char, count + 1), bytes, count), count};
}

/* UTF-16 starts with a byte-order mark or a Latin character. Unlike binary data, it has no zero units, but
 * for padding at its end. `high` is the index of a unit's high byte. */
static bool is_utf16(dn_bytes bytes, int high)
{
    const unsigned char *c = (const unsigned char *)bytes.at;
    for (size_t i = 0; i + 3 < smaller(bytes.count, HEAD_BYTES); i += 2)
        if (!c[i] && !c[i + 1] && (c[i + 2] || c[i + 3]))
            return false;
    return bytes.count >= 2 && (c[high] == 0 ? c[!high] != 0 : c[high] == 0xFE && c[!high] == 0xFF);
}

static dn_bytes from_utf16(dn_context *context, dn_bytes wide, const char *encoding)
{
    size_t room = wide.count / 2 * 3;
    char *text = DN_NEW(context, char, room + 1), *out = text, *in = wide.at, *end = in + wide.count;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        dn_fail(context, errno == ENOMEM ? DN_OUT_OF_MEMORY : DN_INVALID_INPUT,
                "cannot decode %s (%s); save the file as UTF-8", encoding, strerror(errno));
    while (end - in >= 2 && !dn_is_stopped(dn_run_of(context))) {
        const char *start = in;
        size_t count = smaller((size_t)(end - in), BYTES_PER_POLL);
        iconv(converter, &in, &count, &out, &room);
        if (in == start)
            in += 2; /* half of a surrogate pair */
    }
    iconv_close(converter);
    dn_poll(context);
    dn_release(context, wide.at);
    return (dn_bytes){text, (size_t)(out - text)};
}

dn_bytes dn_decode_text(dn_context *context, dn_bytes bytes)
{
    if (is_utf16(bytes, 1))
        bytes = from_utf16(context, bytes, "UTF-16LE");
    else if (is_utf16(bytes, 0))
        bytes = from_utf16(context, bytes, "UTF-16BE");
    const char *start = bytes.at;
    for (; strncmp(start, "\xEF\xBB\xBF", 3) == 0; start += 3)
        bytes.count -= 3;
    memmove(bytes.at, start, bytes.count + 1);
    return bytes;
}

typedef struct decoding {
    const void *bytes;
    size_t size;
    char *text;
    size_t *length;
} decoding;

static void decode(dn_context *context, void *argument)
{
    decoding *call = argument;
    dn_bytes text = dn_decode_text(context, dn_copy_bytes(context, call->bytes, call->size));
    *call->length = dn_copy_as_utf8(call->text, 2 * call->size + 1, text.at, text.count);
}

dn_status dn_text_decode(const void *bytes, size_t size, char *text, size_t *length, dn_error *error)
{
    if (!bytes || !text || !length)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_text_decode needs bytes, text and a length");
    return dn_run(NULL, decode, &(decoding){bytes, size, text, length}, error);
}
