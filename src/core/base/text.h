#ifndef DN_CORE_BASE_TEXT_H
#define DN_CORE_BASE_TEXT_H

#include "core/base/context.h"

#include <stdarg.h>

typedef DN_LIST(const char *) dn_texts;

/* As sprintf, into the context. For people only: numbers follow the locale. */
char *dn_format(dn_context *context, const char *format, ...) DN_PRINTF(2);
char *dn_format_list(dn_context *context, const char *format, va_list arguments);

/* Into the order of strcmp, with no repeats. */
void dn_sort_texts(dn_texts *texts);

#endif
