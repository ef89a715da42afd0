/* An octree of the distances to a surface, refined on demand, in which the filled hollows are marked.
 * Coordinates are those of a dn_space. */
#ifndef DN_CORE_GEOMETRY_OCTREE_H
#define DN_CORE_GEOMETRY_OCTREE_H

#include "core/geometry/ascent.h"

typedef struct dn_octant {
    vec3 centre;
    double half_side;
    float distance; /* of the centre, and negative in the solid; NaN until it is needed */
    int children;   /* the first of eight, or 0 */
    int hollow;     /* 1 + the hollow that it is part of, or 0 */
    int search;     /* the last search to reach it */
    int previous;   /* on that search's path, or -1 */
    bool is_outside;
} dn_octant;

typedef struct dn_hollow {
    dn_ball widest;
    double neck; /* no ball of this radius gets in */
    dn_aabb box;
} dn_hollow;

typedef struct dn_octree {
    const dn_bvh *bvh;
    DN_LIST(dn_octant) octants;
    DN_LIST(dn_hollow) hollows;
} dn_octree;

static inline double dn_octant_radius(const dn_octant *octant)
{
    return 1.7320509 * octant->half_side;
}

dn_octree *dn_octree_create(dn_context *context, const dn_bvh *bvh);
void dn_octree_split(dn_context *context, dn_octree *tree, int leaf);
int dn_octree_leaf_at(const dn_octree *tree, vec3 point);

/* Returns whether a ball that grows from the point ends in a hollow. `tree` may be NULL. */
bool dn_octree_is_in_hollow(const dn_octree *tree, vec3 point);

#endif
