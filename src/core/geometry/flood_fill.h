/* Which nodes of a grid round the mesh can be reached from outside. Coordinates are a dn_space's. */
#ifndef DN_CORE_GEOMETRY_FLOOD_FILL_H
#define DN_CORE_GEOMETRY_FLOOD_FILL_H

#include "core/geometry/bvh.h"

#define DN_REACH_PITCH (1.0 / 128)

/* A node is blocked within half a pitch of the surface, so no step between two others crosses it. A ball
 * of this radius never has a blocked node nearest to its centre: the flood goes wherever it can. */
#define DN_REACH_SURE_RADIUS (1.37 * DN_REACH_PITCH)

enum {
    DN_NODE_ENCLOSED,
    DN_NODE_BLOCKED,
    DN_NODE_OUTSIDE,
    DN_NODE_SHELTERED /* outside, but only by a narrow way; see dn_reach_mark_sheltered */
};

typedef struct dn_reach {
    vec3 origin;
    int size[3];
    uint8_t *nodes;
    uint8_t *passages; /* NULL, or the clearance of the widest way to each node, in quarter pitches */
} dn_reach;

void dn_reach_build(dn_context *context, dn_reach *reach, const dn_bvh *bvh, dn_box box);
void dn_reach_release(dn_context *context, dn_reach *reach);

/* DN_NODE_OUTSIDE or DN_NODE_SHELTERED if a point that is `clearance` from the surface is sure to be joined
 * to such a node, or else DN_NODE_ENCLOSED. */
int dn_reach_joined_node(const dn_reach *reach, vec3 point, double clearance);

/* Whether an outside node is within two pitches along each axis. */
bool dn_reach_is_near_outside(const dn_reach *reach, vec3 point);

static inline int dn_reach_index(const dn_reach *reach, int x, int y, int z)
{
    return (z * reach->size[1] + y) * reach->size[0] + x;
}

/* In pitches from the first node. */
static inline vec3 dn_reach_place(const dn_reach *reach, vec3 point)
{
    return v3_scale(v3_sub(point, reach->origin), 1 / DN_REACH_PITCH);
}

/* Whether a place is at least `margin` pitches inside the grid. */
static inline bool dn_reach_holds(const dn_reach *reach, vec3 place, double margin)
{
    for (int axis = 0; axis < 3; axis++)
        if (!(place.at[axis] >= margin && place.at[axis] < reach->size[axis] - 1 - margin))
            return false;
    return true;
}

#endif
