/* The blocks of an object that outlives the call which builds it. */
#ifndef DN_CORE_BASE_POOL_H
#define DN_CORE_BASE_POOL_H

#include "core/base/context.h"

typedef DN_LIST(void *) dn_pool;

/* Returns the block. */
static inline void *dn_pool_adopt(dn_context *context, dn_pool *pool, void *block)
{
    DN_PUSH(context, *pool, block);
    return block;
}

#define DN_POOL_NEW(context, pool, type, count)                                                              \
    ((type *)dn_pool_adopt(context, pool, DN_NEW(context, type, count)))
#define DN_POOL_COPY(context, pool, items, count)                                                            \
    dn_pool_adopt(context, pool, dn_duplicate(context, items, (size_t)(count), sizeof *(items)))

static inline void dn_pool_keep(dn_context *context, const dn_pool *pool)
{
    for (int i = 0; i < pool->count; i++)
        dn_keep(context, pool->items[i]);
    dn_keep(context, pool->items);
}

/* The pool is passed by value, since it may live in one of its own blocks. */
static inline void dn_pool_release_kept(dn_pool pool)
{
    for (int i = 0; i < pool.count; i++)
        dn_release_kept(pool.items[i]);
    dn_release_kept(pool.items);
}

#endif
