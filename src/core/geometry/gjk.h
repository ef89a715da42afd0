/* GJK: the distance and a separating plane between the convex hulls of two point clouds (Gilbert, Johnson
 * and Keerthi 1988). */
#ifndef DN_CORE_GEOMETRY_GJK_H
#define DN_CORE_GEOMETRY_GJK_H

#include "core/geometry/kernels.h"

typedef struct dn_cloud {
    const dn_points8 *points;
    int groups;
} dn_cloud;

/* A simplex of the Minkowski difference. Kept between queries, it is a warm start as long as both shapes
 * only grow. A zeroed one is a cold start. */
typedef struct dn_simplex {
    vec3 corner[3];
    int count;
    vec3 closest;
} dn_simplex;

typedef struct dn_gjk_query {
    dn_cloud cloud;
    dn_cloud other; /* translated by `centre`; with no groups, the centre alone */
    vec3 centre;
    double min_distance; /* exits early once the distance is known to be less */
    double accuracy;     /* relative to the distance beyond `min_distance` */
} dn_gjk_query;

typedef struct dn_gjk_result {
    double width;   /* separation along the normal; under `min_distance` if they are that close */
    dn_plane plane; /* supports `cloud`, and faces the other shape */
} dn_gjk_result;

static inline dn_gjk_result dn_gjk(const dn_kernels *kernels, const dn_gjk_query *query, dn_simplex *simplex)
{
    return kernels->gjk(query, simplex);
}

/* Adds a point of the Minkowski difference, for a caller with a support function of its own. Returns false
 * if the simplex gets no nearer to the origin. Such a simplex is no warm start for dn_gjk. */
bool dn_simplex_add(dn_simplex *simplex, vec3 difference);

/* Returns the distance to the cloud's hull, or 0 inside. It is an upper bound, within a thousandth. */
double dn_cloud_distance(const dn_kernels *kernels, dn_cloud cloud, vec3 point);

static inline vec3 dn_cloud_support(const dn_kernels *kernels, dn_cloud cloud, vec3 direction)
{
    return dn_point_at(cloud.points,
                       (unsigned)kernels->support(cloud.points, cloud.groups, dn_quad_of(direction, 0)));
}

#endif
