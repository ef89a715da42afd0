/* A voxel grid round the mesh, flood-filled from outside. Coordinates are those of a dn_space. */
#ifndef DN_CORE_GEOMETRY_FLOOD_FILL_H
#define DN_CORE_GEOMETRY_FLOOD_FILL_H

#include "core/geometry/bvh.h"

#define DN_VOXEL_SIZE (1.0 / 128)

/* A node within half a voxel of the surface is blocked, so no step between free nodes crosses the surface.
 * The node nearest to the centre of a free sphere of this radius is never blocked. The flood therefore
 * goes wherever such a sphere can. */
#define DN_FLOOD_RADIUS (1.37 * DN_VOXEL_SIZE)

enum {
    DN_NODE_ENCLOSED,
    DN_NODE_BLOCKED,
    DN_NODE_OUTSIDE,
    DN_NODE_SHELTERED /* outside, but only through a narrow neck; see clearance.h */
};

typedef struct dn_flood_grid {
    vec3 origin;
    int size[3];
    uint8_t *nodes;
    uint8_t *bottlenecks; /* NULL, or each node's bottleneck clearance, in quarter voxels */
} dn_flood_grid;

void dn_flood_grid_build(dn_context *context, dn_flood_grid *grid, const dn_bvh *bvh, dn_aabb box);
void dn_flood_grid_release(dn_context *context, dn_flood_grid *grid);

/* Returns DN_NODE_OUTSIDE or DN_NODE_SHELTERED if a point at `clearance` from the surface is certainly
 * connected to such a node, and DN_NODE_ENCLOSED otherwise. */
int dn_flood_grid_label(const dn_flood_grid *grid, vec3 point, double clearance);

/* Returns whether an outside node is within two voxels along each axis. */
bool dn_flood_grid_is_near_outside(const dn_flood_grid *grid, vec3 point);

static inline int dn_flood_grid_index(const dn_flood_grid *grid, int x, int y, int z)
{
    return (z * grid->size[1] + y) * grid->size[0] + x;
}

/* Converts a point to voxel coordinates, measured from the first node. */
static inline vec3 dn_flood_grid_coordinates(const dn_flood_grid *grid, vec3 point)
{
    return v3_scale(v3_sub(point, grid->origin), 1 / DN_VOXEL_SIZE);
}

/* Returns whether voxel coordinates are at least `margin` voxels inside the grid. */
static inline bool dn_flood_grid_contains(const dn_flood_grid *grid, vec3 voxel, double margin)
{
    for (int axis = 0; axis < 3; axis++)
        if (!(voxel.at[axis] >= margin && voxel.at[axis] < grid->size[axis] - 1 - margin))
            return false;
    return true;
}

#endif
