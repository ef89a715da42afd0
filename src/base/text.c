#include "base/text.h"

#include <stdio.h>

char *dn_format_list(dn_context *context, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = DN_NEW(context, char, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *dn_format(dn_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = dn_format_list(context, format, arguments);
    va_end(arguments);
    return text;
}
