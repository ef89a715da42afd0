/* A mesh and the free space round it: a point's distance to the surface, and whether it can be reached
 * from outside. Coordinates are normalised so that the longest side of the asset's AABB is 1. */
#ifndef DN_CORE_GEOMETRY_FREE_SPACE_H
#define DN_CORE_GEOMETRY_FREE_SPACE_H

#include "core/geometry/bvh.h"
#include "core/geometry/clearance.h"
#include "core/geometry/mesh.h"
#include "core/geometry/octree.h"

typedef struct dn_frame {
    vec3 origin; /* m */
    double unit; /* m */
} dn_frame;

typedef struct dn_space {
    const dn_mesh *mesh;
    dn_frame frame;
    int own_triangles; /* the later ones are caps and plugs, which hulls need not cover */
    vec3 *vertices;
    dn_aabb box;
    dn_bvh bvh;
    bool has_vessels;
    bool has_guessed_mouth; /* a vessel's one narrow opening could have been a hidden face */
    vec3 guessed_mouth;     /* the last of those, m */
    dn_bvh solids;          /* with vessels, the other triangles; may be empty */
    dn_flood_grid grid;
    bool subvoxel_gaps_are_open; /* spheres too small for the grid matter, so only the solid is closed */
    const dn_octree *filled;     /* NULL, or hollows that count as solid */
    double filled_excess;        /* bounds the excess in those, by the balls that can still get in */
} dn_space;

static inline dn_frame dn_frame_of(dn_aabb box)
{
    return (dn_frame){dn_aabb_centre(box), dn_aabb_longest_side(box)};
}

static inline vec3 dn_frame_to_local(dn_frame frame, vec3 metres)
{
    return v3_scale(v3_sub(metres, frame.origin), 1 / frame.unit);
}

static inline vec3 dn_frame_to_world(dn_frame frame, vec3 point)
{
    return v3_mul_add(frame.origin, point, frame.unit);
}

void dn_space_build(dn_context *context, dn_space *space, const dn_mesh *mesh, dn_frame frame);
void dn_space_release(dn_context *context, dn_space *space);

/* Returns whether a sphere could come from outside to `point`, whose closest point is `nearest`. In a gap
 * too narrow for the grid, whatever is not solid counts as open. The inside of a solid with small holes in
 * its surface does not, nor does a filled hollow. */
bool dn_space_is_open(const dn_space *space, vec3 point, const dn_nearest *nearest);

/* Returns a close upper bound on the radius of the largest sphere that can bring its centre from outside
 * to the point. Narrow necks on the path count only after dn_flood_grid_find_bottlenecks. */
double dn_space_excess(const dn_space *space, vec3 point, const dn_nearest *nearest);

/* Returns whether `point` is in a filled hollow, and so near a neck that the excess within `radius` of it may
 * be over `filled_excess` with no surface between. */
bool dn_space_may_leave_hollow(const dn_space *space, vec3 point, const dn_nearest *nearest, double radius);

static inline dn_nearest dn_space_nearest(const dn_space *space, vec3 point)
{
    return dn_bvh_nearest(&space->bvh, point, INFINITY);
}

static inline const dn_component *dn_space_component(const dn_space *space, int triangle)
{
    return &space->mesh->components[space->mesh->triangle_components[triangle]];
}

#endif
