#include "core/base/heap.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 32,
    HUGE_PAGE_BYTES = 2 << 20
};

/* Lies directly before the memory that it describes. */
typedef struct dn_block {
    struct dn_block *older, *newer;
    void *start;
    size_t bytes;
    void (*release)(void *block, void *user);
    void *user;
} dn_block;

static void *system_allocate(size_t bytes, void *user)
{
    (void)user;
    char *block = malloc(bytes);
#ifdef MADV_HUGEPAGE
    /* Every block is zeroed at once, and a fault for each small page would be most of that time. */
    if (block && bytes >= 2 * (size_t)HUGE_PAGE_BYTES) {
        size_t skipped = -(uintptr_t)block % HUGE_PAGE_BYTES;
        madvise(block + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
#endif
    return block;
}

static void system_release(void *block, void *user)
{
    (void)user;
    free(block);
}

static void lock(dn_heap *heap)
{
    while (atomic_flag_test_and_set_explicit(&heap->locked, memory_order_acquire))
        sched_yield();
}

static void unlock(dn_heap *heap)
{
    atomic_flag_clear_explicit(&heap->locked, memory_order_release);
}

static void unlink_block(dn_heap *heap, dn_block *header)
{
    if (header->older)
        header->older->newer = header->newer;
    if (header->newer)
        header->newer->older = header->older;
    else
        heap->newest = header->older;
}

void dn_heap_init(dn_heap *heap, const dn_allocator *allocator)
{
    heap->allocator = allocator ? *allocator : (dn_allocator){system_allocate, system_release, NULL};
    heap->newest = NULL;
    atomic_flag_clear(&heap->locked);
}

void dn_heap_clear(dn_heap *heap)
{
    while (heap->newest)
        dn_heap_release(heap, heap->newest + 1);
}

void *dn_heap_allocate(dn_heap *heap, size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    lock(heap);
    char *block = heap->allocator.allocate(bytes + sizeof(dn_block) + ALIGNMENT, heap->allocator.user);
    if (block) {
        void *start = block;
        block += sizeof(dn_block);
        block += ALIGNMENT - (uintptr_t)block % ALIGNMENT;
        dn_block *header = (dn_block *)block - 1;
        *header = (dn_block){heap->newest, NULL, start, bytes, heap->allocator.release, heap->allocator.user};
        if (heap->newest)
            heap->newest->newer = header;
        heap->newest = header;
    }
    unlock(heap);
    return block;
}

void dn_heap_release(dn_heap *heap, void *block)
{
    lock(heap);
    unlink_block(heap, (dn_block *)block - 1);
    dn_heap_release_detached(block);
    unlock(heap);
}

size_t dn_heap_block_size(const void *block)
{
    return ((const dn_block *)block - 1)->bytes;
}

void dn_heap_move(dn_heap *to, dn_heap *from)
{
    if (!from->newest)
        return;
    dn_block *oldest = from->newest;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = to->newest;
    if (to->newest)
        to->newest->newer = oldest;
    to->newest = from->newest;
    from->newest = NULL;
}

void dn_heap_detach(dn_heap *heap, void *block)
{
    lock(heap);
    unlink_block(heap, (dn_block *)block - 1);
    unlock(heap);
}

void dn_heap_release_detached(void *block)
{
    dn_block *header = (dn_block *)block - 1;
    header->release(header->start, header->user);
}
