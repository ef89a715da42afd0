#include "core/geometry/octree.h"

enum {
    MAX_STEPS = 32
};

dn_octree *dn_octree_create(dn_context *context, const dn_bvh *bvh)
{
    dn_octree *tree = DN_NEW(context, dn_octree, 1);
    tree->bvh = bvh;
    /* Off centre, so that no wall or axis of the mesh lies between octants. Sums of these are exact. */
    DN_PUSH(context, tree->octants,
            (dn_octant){v3(37.0 / 1024, -29.0 / 1024, 43.0 / 1024), 0.625, .distance = NAN});
    return tree;
}

void dn_octree_split(dn_context *context, dn_octree *tree, int leaf)
{
    dn_octant parent = tree->octants.items[leaf];
    tree->octants.items[leaf].children = tree->octants.count;
    for (int i = 0; i < 8; i++) {
        vec3 corner = v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        DN_PUSH(context, tree->octants,
                (dn_octant){v3_mul_add(parent.centre, corner, parent.half_side / 2), parent.half_side / 2,
                            NAN, .hollow = parent.hollow});
    }
}

int dn_octree_leaf_at(const dn_octree *tree, vec3 point)
{
    int index = 0;
    for (const dn_octant *o = tree->octants.items; o->children; o = &tree->octants.items[index])
        index =
            o->children + (point.x > o->centre.x) + 2 * (point.y > o->centre.y) + 4 * (point.z > o->centre.z);
    return index;
}

bool dn_octree_is_in_hollow(const dn_octree *tree, vec3 point)
{
    if (!tree)
        return false;
    double neck = 0;
    for (int i = 0; i < tree->hollows.count; i++)
        if (dn_aabb_distance2(tree->hollows.items[i].box, point) == 0)
            neck = dn_max(neck, tree->hollows.items[i].neck);
    if (neck == 0)
        return false;
    dn_ball ball = dn_ball_at(tree->bvh, point);
    if (ball.nearest.distance < neck / 2) { /* off a smooth wall, one leap does for many steps */
        vec3 up = v3_normalize(v3_sub(point, ball.nearest.point));
        dn_ball leap = dn_ball_at(tree->bvh, v3_mul_add(point, up, 1.1 * neck));
        ball = leap.nearest.distance > 1.1 * neck ? leap : ball;
    }
    for (int i = 0; i < MAX_STEPS; i++) {
        int hollow = tree->octants.items[dn_octree_leaf_at(tree, ball.centre)].hollow;
        if (hollow > 0 && ball.nearest.distance >= tree->hollows.items[hollow - 1].neck)
            return true;
        if (ball.nearest.distance >= neck || !dn_ball_grow(tree->bvh, &ball))
            break;
    }
    return false;
}
