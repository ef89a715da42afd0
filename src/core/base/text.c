#include "core/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void dn_sort_texts(dn_texts *texts)
{
    if (texts->count == 0)
        return;
    qsort(texts->items, (size_t)texts->count, sizeof *texts->items, compare_texts);
    int kept = 1;
    for (int i = 1; i < texts->count; i++)
        if (strcmp(texts->items[i], texts->items[kept - 1]) != 0)
            texts->items[kept++] = texts->items[i];
    texts->count = kept;
}
