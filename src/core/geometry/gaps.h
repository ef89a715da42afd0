/* Finds the gaps of a mesh: the holes, slots and hollows where a growing ball sticks between opposing walls.
 * Coordinates are those of a dn_space. */
#ifndef DN_CORE_GEOMETRY_GAPS_H
#define DN_CORE_GEOMETRY_GAPS_H

#include "core/geometry/free_space.h"

typedef DN_LIST(dn_ball) dn_balls;
typedef DN_LIST(dn_balls) dn_gaps;

/* Returns one of `count` unit vectors that are spread evenly over the sphere, from the top down. */
static inline vec3 dn_spiral_direction(int index, int count)
{
    double z = 1 - (2 * index + 1.0) / count, across = sqrt(1 - z * z), turn = index * DN_PI * (3 - sqrt(5));
    return v3(across * cos(turn), across * sin(turn), z);
}

/* Returns balls of a radius over `least`, the largest first. They grow from points spread evenly over the
 * surface, so a gap with under about 1% of the area may be missed. */
dn_balls dn_find_wide_gaps(dn_context *context, const dn_space *space, double least);

/* Returns balls of a radius under `limit`, which grow from the triangles and their convex edges. Cracks are
 * left out. */
dn_balls dn_find_narrow_gaps(dn_context *context, const dn_space *space, double limit);

/* Groups the balls by the gap that they are in, and drops those that nearly repeat another. */
dn_gaps dn_group_gaps(dn_context *context, const dn_bvh *bvh, dn_balls balls);

#endif
