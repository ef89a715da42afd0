/* Distance and penetration queries between a rounded (sphere-swept) convex hull and the triangles of a
 * BVH. Coordinates are of about unit size. */
#ifndef DN_CORE_GEOMETRY_ROUNDED_HULL_H
#define DN_CORE_GEOMETRY_ROUNDED_HULL_H

#include "core/geometry/bvh.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

/* The Minkowski sum of a convex hull of points and a sphere of `radius`. */
typedef struct dn_rounded_hull {
    dn_points8 *points;
    int count;
    double radius;
} dn_rounded_hull;

typedef DN_LIST(dn_rounded_hull) dn_rounded_hulls;

static inline dn_cloud dn_rounded_hull_core(const dn_rounded_hull *shape)
{
    return (dn_cloud){shape->points, dn_lane_groups(shape->count)};
}

static inline dn_rounded_hull dn_rounded_hull_of(dn_context *context, const vec3 *points, int count,
                                                 double radius)
{
    return (dn_rounded_hull){dn_points_pack(context, points, count), count, radius};
}

void dn_rounded_hulls_release(dn_context *context, dn_rounded_hulls *shapes);

/* Returns whether the cloud's hull stays `gap` away from the shape. */
bool dn_rounded_hull_clears(const dn_kernels *kernels, const dn_rounded_hull *shape, dn_cloud cloud,
                            double gap);
bool dn_rounded_hull_clears_bvh(const dn_rounded_hull *shape, const dn_bvh *bvh);

/* Returns the distance to the nearest triangle, up to `max_distance`. It is not positive if they
 * intersect. */
double dn_rounded_hull_distance(const dn_rounded_hull *shape, const dn_bvh *bvh, double max_distance);

/* Appends the triangles within `gap` of the shape. */
void dn_rounded_hull_query(dn_context *context, const dn_rounded_hull *shape, const dn_bvh *bvh, double gap,
                           dn_indices *triangles);

/* Approximates the triangle's closest point to the shape. */
vec3 dn_rounded_hull_nearest_on(const dn_kernels *kernels, const dn_rounded_hull *shape,
                                const dn_triangle *t);

typedef struct dn_mesh_penetration {
    bool intersects;
    double depth; /* penetration depth of the deepest point of any triangle */
    vec3 at;
} dn_mesh_penetration;

dn_mesh_penetration dn_rounded_hull_penetration(dn_context *context, const dn_rounded_hull *shape,
                                                const dn_bvh *bvh);

#endif
