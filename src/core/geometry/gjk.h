/* The gap between two convex hulls of points (Gilbert, Johnson and Keerthi 1988). */
#ifndef DN_CORE_GEOMETRY_GJK_H
#define DN_CORE_GEOMETRY_GJK_H

#include "core/geometry/kernels.h"

typedef struct dn_cloud {
    const dn_points8 *points;
    int groups;
} dn_cloud;

/* Differences of the two shapes' points. Kept from one query to the next, it is a warm start for as
 * long as both shapes only grow. Zero is a cold start. */
typedef struct dn_simplex {
    vec3 corner[3];
    int count;
    vec3 closest;
} dn_simplex;

typedef struct dn_gap_query {
    dn_cloud cloud;
    dn_cloud other; /* moved by `centre`; with no groups, the centre alone */
    vec3 centre;
    double needed;   /* give up once the gap is known to be less */
    double accuracy; /* stop once the gap is known this well, as a share of what it has over `needed` */
} dn_gap_query;

typedef struct dn_gap {
    double width;   /* along the normal; less than `needed` if the shapes are that close */
    dn_plane plane; /* touches `cloud`, and faces the other shape */
} dn_gap;

dn_gap dn_gjk(const dn_kernels *kernels, const dn_gap_query *query, dn_simplex *simplex);

/* Moves the simplex toward the origin with one more difference. False if that brings it no nearer. */
bool dn_simplex_add(dn_simplex *simplex, vec3 difference);

/* Zero inside. Never too small, and too large by a thousandth at most. */
double dn_cloud_distance(const dn_kernels *kernels, dn_cloud cloud, vec3 point);

static inline vec3 dn_cloud_support(const dn_kernels *kernels, dn_cloud cloud, vec3 direction)
{
    return dn_point_at(cloud.points,
                       (unsigned)kernels->support(cloud.points, cloud.groups, dn_quad_of(direction, 0)));
}

#endif
