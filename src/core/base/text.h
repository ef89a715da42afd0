#ifndef DN_CORE_BASE_TEXT_H
#define DN_CORE_BASE_TEXT_H

#include "core/base/context.h"

#include <stdarg.h>

typedef DN_LIST(const char *) dn_texts;

/* Formats as sprintf does, into the context. Its numbers follow the locale, so it is for messages only. */
char *dn_format(dn_context *context, const char *format, ...) DN_PRINTF(2);
char *dn_format_list(dn_context *context, const char *format, va_list arguments);

/* Sorts into the order of strcmp, and drops repeats. */
void dn_sort_texts(dn_texts *texts);

#endif
