/* Loads a whole file, and decodes its text. */
#ifndef DN_FORMATS_TEXT_INPUT_H
#define DN_FORMATS_TEXT_INPUT_H

#include "formats/text/writer.h"

#include <fcntl.h>

/* Reads up to `size` bytes of a regular file, whose path starts at the descriptor `folder` or at AT_FDCWD.
 * Returns false, with errno set, on failure. It never unwinds, so it cannot leak the descriptor. */
bool dn_load_file(int folder, const char *path, void *bytes, size_t size, size_t *length);

/* Converts UTF-16 to UTF-8 and drops a byte-order mark; Latin-1 stays. Returns NULL for binary data. */
const char *dn_decode_text(dn_context *context, dn_writer bytes);

/* Returns the number of bytes written, at most four. */
size_t dn_encode_utf8(char *target, uint32_t code);

#endif
