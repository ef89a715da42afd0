/* Growable arrays in the kernels' structure-of-arrays layout. A zeroed one is empty. */
#ifndef DN_CORE_GEOMETRY_PACKED_H
#define DN_CORE_GEOMETRY_PACKED_H

#include "core/base/context.h"
#include "core/geometry/kernels.h"

typedef struct dn_quads {
    dn_quads8 *groups;
    int count, group_capacity;
} dn_quads;

static inline void dn_quads_append(dn_context *context, dn_quads *quads, dn_quad quad, dn_quad spare)
{
    int group = quads->count / DN_LANES;
    if (quads->count % DN_LANES == 0) {
        if (group >= quads->group_capacity)
            quads->groups = dn_list_grow(context, quads->groups, &quads->group_capacity, (size_t)group + 1,
                                         sizeof(dn_quads8));
        quads->groups[group] =
            (dn_quads8){lanes_all(spare.x), lanes_all(spare.y), lanes_all(spare.z), lanes_all(spare.w)};
    }
    dn_quad_set(quads->groups, (unsigned)quads->count++, quad);
}

static inline void dn_planes_append(dn_context *context, dn_quads *planes, dn_plane plane)
{
    dn_quads_append(context, planes, dn_quad_of_plane(plane), DN_NO_PLANE);
}

void dn_quads_copy(dn_context *context, dn_quads *target, const dn_quads *source);

dn_points8 *dn_points_pack(dn_context *context, const vec3 *points, int count);

typedef DN_LIST(dn_lane_set) dn_lane_sets;

/* Activates the entries 0 to count - 1. */
void dn_lane_sets_fill(dn_context *context, dn_lane_sets *sets, int count);

void dn_lane_sets_remove(dn_lane_sets *sets, int index);

/* Deactivates an entry of the last set and returns its index, or -1 if none is left. */
static inline int dn_lane_sets_pop(dn_lane_sets *sets)
{
    if (sets->count == 0)
        return -1;
    dn_lane_set *set = &sets->items[sets->count - 1];
    int index = set->group * DN_LANES + __builtin_ctz(set->bits);
    set->bits &= set->bits - 1;
    sets->count -= set->bits == 0;
    return index;
}

typedef DN_LIST(int) dn_indices;
typedef DN_LIST(vec3) dn_point_list;

void dn_indices_copy(dn_context *context, dn_indices *target, const dn_indices *source);

#endif
