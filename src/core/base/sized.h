/* Copies between our version of a size-prefixed struct and the caller's, which may be older. */
#ifndef DN_CORE_BASE_SIZED_H
#define DN_CORE_BASE_SIZED_H

#include <stddef.h>
#include <string.h>

/* Copies the fields that both structs have, and leaves the target's own size. NULL copies nothing. */
static inline void dn_sized_copy(void *target, const void *source)
{
    if (!target || !source)
        return;
    size_t target_size = *(size_t *)target, source_size = *(const size_t *)source;
    size_t shared = target_size < source_size ? target_size : source_size;
    if (shared > sizeof(size_t))
        memcpy((size_t *)target + 1, (const size_t *)source + 1, shared - sizeof(size_t));
}

/* An item of the caller's array, whose structs may be older or newer than ours. */
static inline void *dn_sized_item(void *array, size_t index)
{
    size_t size = *(size_t *)array;
    size_t *item = (size_t *)((char *)array + index * size);
    *item = size;
    return item;
}

/* The body of every init function. */
static inline void dn_sized_init(void *def, size_t size, const void *defaults)
{
    if (!def || size < sizeof(size_t))
        return;
    memset(def, 0, size);
    *(size_t *)def = size;
    dn_sized_copy(def, defaults);
}

#endif
