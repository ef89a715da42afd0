#ifndef DN_CORE_BASE_ERROR_H
#define DN_CORE_BASE_ERROR_H

#include <dunnage/base.h>

#include <stdarg.h>

#define DN_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Both fill `error` unless it is NULL, and return `status`. */
dn_status dn_error_set(dn_error *error, dn_status status, const char *format, ...) DN_PRINTF(3);
dn_status dn_error_set_list(dn_error *error, dn_status status, const char *format, va_list arguments);

#endif
