/* Packs and copies the structure-of-arrays containers of the kernels. */
#include "core/geometry/packed.h"

#include <string.h>

void dn_quads_copy(dn_context *context, dn_quads *target, const dn_quads *source)
{
    size_t groups = (size_t)dn_lane_groups(source->count);
    if (groups > (size_t)target->group_capacity)
        target->groups =
            dn_list_grow(context, target->groups, &target->group_capacity, groups, sizeof(dn_quads8));
    if (groups > 0)
        memcpy(target->groups, source->groups, groups * sizeof(dn_quads8));
    target->count = source->count;
}

dn_points8 *dn_points_pack(dn_context *context, const vec3 *points, int count)
{
    dn_points8 *packed = DN_NEW(context, dn_points8, dn_lane_groups(count));
    for (int i = 0; i < count; i++)
        dn_point_append(packed, (unsigned)i, points[i]);
    return packed;
}

void dn_lane_sets_fill(dn_context *context, dn_lane_sets *sets, int count)
{
    int groups = dn_lane_groups(count);
    DN_RESERVE(context, *sets, groups);
    for (int i = 0; i < groups; i++)
        sets->items[i] = (dn_lane_set){i, 0xff};
    if (count % DN_LANES != 0)
        sets->items[groups - 1].bits = (1U << count % DN_LANES) - 1;
    sets->count = groups;
}

void dn_lane_sets_remove(dn_lane_sets *sets, int index)
{
    for (int i = 0; i < sets->count; i++) {
        if (sets->items[i].group == index / DN_LANES) {
            sets->items[i].bits &= ~(1U << index % DN_LANES);
            if (sets->items[i].bits == 0)
                sets->items[i] = sets->items[--sets->count];
            return;
        }
    }
}

void dn_indices_copy(dn_context *context, dn_indices *target, const dn_indices *source)
{
    DN_RESERVE(context, *target, source->count);
    if (source->count > 0)
        memcpy(target->items, source->items, (size_t)source->count * sizeof(int));
    target->count = source->count;
}
