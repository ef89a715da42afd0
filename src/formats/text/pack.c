#include "formats/text/pack.h"

#include <limits.h>
#include <string.h>

void dn_pack_count(dn_writer *out, size_t count)
{
    dn_put_bytes(out, (const char *)&(uint64_t){count}, sizeof(uint64_t));
}

void dn_pack(dn_writer *out, const void *items, size_t count, size_t item_size)
{
    dn_pack_count(out, count);
    if (count > 0)
        dn_put_bytes(out, items, count * item_size);
}

void dn_pack_text(dn_writer *out, const char *text)
{
    dn_pack(out, text, strlen(text) + 1, 1);
}

void dn_pack_texts(dn_writer *out, const char *const *texts, int count)
{
    dn_pack_count(out, (size_t)count);
    for (int i = 0; i < count; i++)
        dn_pack_text(out, texts[i]);
}

void dn_unpack_require(const dn_packed_bytes *in, bool holds)
{
    if (!holds)
        dn_fail(in->context, DN_INVALID_INPUT, "the saved files of the scene are damaged; save them again");
}

static const char *take(dn_packed_bytes *in, size_t count, size_t item_size)
{
    dn_unpack_require(in, count <= (size_t)(in->end - in->next) / item_size);
    in->next += count * item_size;
    return in->next - count * item_size;
}

int dn_unpack_count(dn_packed_bytes *in)
{
    uint64_t count;
    memcpy(&count, take(in, 1, sizeof count), sizeof count);
    dn_unpack_require(in, count <= INT_MAX);
    return (int)count;
}

void *dn_unpack(dn_packed_bytes *in, int *count, size_t item_size)
{
    *count = dn_unpack_count(in);
    return dn_duplicate(in->context, take(in, (size_t)*count, item_size), (size_t)*count, item_size);
}

void dn_unpack_into(dn_packed_bytes *in, void *items, int count, size_t item_size)
{
    dn_unpack_require(in, dn_unpack_count(in) == count);
    memcpy(items, take(in, (size_t)count, item_size), (size_t)count * item_size);
}

char *dn_unpack_text(dn_packed_bytes *in)
{
    int size;
    char *text = dn_unpack(in, &size, 1);
    dn_unpack_require(in, size > 0 && text[size - 1] == '\0');
    return text;
}

dn_texts dn_unpack_texts(dn_packed_bytes *in)
{
    dn_texts texts = {0};
    for (int left = dn_unpack_count(in); left > 0; left--) {
        const char *text = dn_unpack_text(in);
        DN_PUSH(in->context, texts, text);
    }
    return texts;
}
