/* What the readers know of input files, for programs that handle those files too. In libdunnage-tools. */
#ifndef DUNNAGE_INPUT_H
#define DUNNAGE_INPUT_H

#include <dunnage/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Converts UTF-8, UTF-16 or Latin-1, with or without a byte-order mark, to UTF-8 and a terminator. `text`
 * needs room for 2 * size + 1 bytes. */
DN_API dn_status dn_text_decode(const void *bytes, size_t size, char *text, size_t *length, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
