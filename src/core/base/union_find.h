/* Union-find: disjoint sets of the numbers below a count. A set is named by its smallest member. */
#ifndef DN_CORE_BASE_UNION_FIND_H
#define DN_CORE_BASE_UNION_FIND_H

#include "core/base/context.h"

static inline uint32_t *dn_union_find_create(dn_context *context, size_t count)
{
    uint32_t *parents = DN_NEW(context, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

static inline uint32_t dn_union_find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static inline void dn_union_find_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = dn_union_find_root(parents, a);
    b = dn_union_find_root(parents, b);
    if (a < b)
        parents[b] = a;
    else
        parents[a] = b;
}

#endif
