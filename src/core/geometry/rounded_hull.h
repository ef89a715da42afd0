/* A convex solid against the triangles of a tree. Coordinates are of about unit size. */
#ifndef DN_CORE_GEOMETRY_ROUNDED_HULL_H
#define DN_CORE_GEOMETRY_ROUNDED_HULL_H

#include "core/geometry/bvh.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

/* All that is within `radius` of the hull of some points. */
typedef struct dn_solid {
    dn_points8 *points;
    int count;
    double radius;
} dn_solid;

typedef DN_LIST(dn_solid) dn_solids;

static inline dn_cloud dn_solid_core(const dn_solid *solid)
{
    return (dn_cloud){solid->points, dn_lane_groups(solid->count)};
}

static inline dn_solid dn_solid_of(dn_context *context, const vec3 *points, int count, double radius)
{
    return (dn_solid){dn_points_pack(context, points, count), count, radius};
}

void dn_solids_release(dn_context *context, dn_solids *solids);

/* Whether the points' hull stays `gap` away from the solid. */
bool dn_solid_clears(const dn_kernels *kernels, const dn_solid *solid, dn_cloud cloud, double gap);
bool dn_solid_clears_tree(const dn_solid *solid, const dn_bvh *bvh);

/* The least distance to a triangle, up to `most`. Not positive if they meet. */
double dn_solid_gap(const dn_solid *solid, const dn_bvh *bvh, double most);

/* Appends the triangles within `gap` of the solid. */
void dn_solid_touching(dn_context *context, const dn_solid *solid, const dn_bvh *bvh, double gap,
                       dn_indices *triangles);

/* A point of the triangle that is about nearest to the solid. */
vec3 dn_solid_nearest_on(const dn_kernels *kernels, const dn_solid *solid, const dn_triangle *t);

typedef struct dn_intrusion {
    bool meets;
    double depth; /* of the point of any triangle that is farthest inside the solid */
    vec3 at;
} dn_intrusion;

dn_intrusion dn_solid_intrusion(dn_context *context, const dn_solid *solid, const dn_bvh *bvh);

#endif
