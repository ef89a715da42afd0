#include "core/base/error.h"

#include "core/base/utf8.h"

#include <stdio.h>
#include <string.h>

/* A message quotes paths and pieces of files, which need not be UTF-8. */
dn_status dn_error_set_list(dn_error *error, dn_status status, const char *format, va_list arguments)
{
    if (error) {
        char text[sizeof error->message + 4]; /* a character that is cut short falls beyond the message */
        vsnprintf(text, sizeof text, format, arguments);
        error->status = status;
        dn_copy_as_utf8(error->message, sizeof error->message, text, strlen(text));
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
