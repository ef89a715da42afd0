/* Welds vertices through a hash table with linear probing. */
#include "core/geometry/mesh_weld.h"

#include <string.h>

enum {
    BATCH = 16 /* slots fetched ahead, to overlap their cache misses */
};

static uint64_t hash_point(const double *point)
{
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        double value = point[axis] + 0.0; /* turns -0 into 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 29;
    }
    return hash;
}

/* NaN equals NaN here, or a run of them would fill one chain of slots. */
static bool same_point(const double *a, const double *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis] && !(isnan(a[axis]) && isnan(b[axis])))
            return false;
    return true;
}

uint32_t *dn_weld_points(dn_context *context, const double *points, size_t count)
{
    size_t slot_count = 16;
    while (slot_count < count + count / 3)
        slot_count *= 2;
    uint32_t *slots = DN_NEW(context, uint32_t, slot_count); /* a point's index plus one */
    uint32_t *firsts = DN_NEW(context, uint32_t, count);
    for (size_t start = 0; start < count; start += BATCH) {
        size_t homes[BATCH], batch = count - start < BATCH ? count - start : BATCH;
        for (size_t i = 0; i < batch; i++) {
            homes[i] = hash_point(points + 3 * (start + i)) & (slot_count - 1);
            __builtin_prefetch(slots + homes[i]);
        }
        for (size_t i = 0; i < batch; i++) {
            size_t slot = homes[i], index = start + i;
            while (slots[slot] && !same_point(points + 3 * (size_t)(slots[slot] - 1), points + 3 * index))
                slot = (slot + 1) & (slot_count - 1);
            if (!slots[slot])
                slots[slot] = (uint32_t)index + 1;
            firsts[index] = slots[slot] - 1;
        }
    }
    dn_release(context, slots);
    return firsts;
}
