/* Binary serialization of length-prefixed arrays, for a machine of the same byte order. */
#ifndef DN_FORMATS_TEXT_PACK_H
#define DN_FORMATS_TEXT_PACK_H

#include "formats/text/writer.h"

typedef struct dn_packed_bytes {
    dn_context *context;
    const char *next, *end;
} dn_packed_bytes;

void dn_pack(dn_writer *out, const void *items, size_t count, size_t item_size);
void dn_pack_count(dn_writer *out, size_t count);
void dn_pack_text(dn_writer *out, const char *text);
void dn_pack_texts(dn_writer *out, const char *const *texts, int count);

/* What they return lives in the context. */
void *dn_unpack(dn_packed_bytes *in, int *count, size_t item_size);
void dn_unpack_into(dn_packed_bytes *in, void *items, int count, size_t item_size);
int dn_unpack_count(dn_packed_bytes *in);
char *dn_unpack_text(dn_packed_bytes *in);
dn_texts dn_unpack_texts(dn_packed_bytes *in);

/* Fails, calling the bytes damaged, unless it holds. */
void dn_unpack_require(const dn_packed_bytes *in, bool holds);

#endif
