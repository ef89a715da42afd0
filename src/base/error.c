#include "base/error.h"

#include <stdio.h>

dn_status dn_error_set_list(dn_error *error, dn_status status, const char *format, va_list arguments)
{
    if (error) {
        error->status = status;
        vsnprintf(error->message, sizeof error->message, format, arguments);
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
