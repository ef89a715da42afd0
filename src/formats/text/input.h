/* Loads a whole file, and decodes its text. */
#ifndef DN_FORMATS_TEXT_INPUT_H
#define DN_FORMATS_TEXT_INPUT_H

#include "core/base/context.h"

#include <fcntl.h>

/* A block of the context. A zero follows the bytes. */
typedef struct dn_bytes {
    char *at;
    size_t count;
} dn_bytes;

/* Reads up to `max_bytes` of a file or a pipe, whose path starts at the descriptor `folder` or at AT_FDCWD.
 * If it cannot be read, `at` is NULL and errno says why. */
dn_bytes dn_read_file(dn_context *context, int folder, const char *path, size_t max_bytes);

dn_bytes dn_copy_bytes(dn_context *context, const void *bytes, size_t count);

/* Converts UTF-16 to UTF-8 and drops byte-order marks. All other bytes stay, so they may be Latin-1 or binary
 * data. The result takes the place of `bytes`. */
dn_bytes dn_decode_text(dn_context *context, dn_bytes bytes);

#endif
