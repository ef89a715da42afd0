#include "core/base/error.h"

#include "core/base/utf8.h"

#include <stdio.h>
#include <string.h>

/* A message quotes paths and pieces of files, which need not be UTF-8. A stray byte is taken as Latin-1. */
static void copy_as_utf8(char *target, size_t room, const unsigned char *text)
{
    size_t written = 0;
    while (*text && written + 4 < room) {
        size_t length = dn_utf8_length(text);
        const unsigned char latin[] = {0xC0 | *text >> 6, 0x80 | (*text & 0x3F)};
        memcpy(target + written, length > 0 ? text : latin, length > 0 ? length : sizeof latin);
        written += length > 0 ? length : sizeof latin;
        text += length > 0 ? length : 1;
    }
    target[written] = '\0';
}

dn_status dn_error_set_list(dn_error *error, dn_status status, const char *format, va_list arguments)
{
    if (error) {
        char text[sizeof error->message];
        vsnprintf(text, sizeof text, format, arguments);
        error->status = status;
        copy_as_utf8(error->message, sizeof error->message, (const unsigned char *)text);
    }
    return status;
}

dn_status dn_error_set(dn_error *error, dn_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    dn_error_set_list(error, status, format, arguments);
    va_end(arguments);
    return status;
}
