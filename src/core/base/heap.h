/* A thread-safe heap that tracks its blocks, so that all of them can be released at once. */
#ifndef DN_CORE_BASE_HEAP_H
#define DN_CORE_BASE_HEAP_H

#include <dunnage/base.h>

#include <stdatomic.h>

typedef struct dn_heap {
    dn_allocator allocator;
    struct dn_block *newest;
    atomic_flag locked;
} dn_heap;

void dn_heap_init(dn_heap *heap, const dn_allocator *allocator);
void dn_heap_clear(dn_heap *heap);

/* The block is aligned to 32 bytes, and not zeroed. Returns NULL on failure. */
void *dn_heap_allocate(dn_heap *heap, size_t bytes);
void dn_heap_release(dn_heap *heap, void *block);
size_t dn_heap_block_size(const void *block);

/* Hands all the blocks of `from` over. Neither heap may be in use. */
void dn_heap_move(dn_heap *to, dn_heap *from);

/* A detached block remembers its allocator. */
void dn_heap_detach(dn_heap *heap, void *block);
void dn_heap_release_detached(void *block);

#endif
