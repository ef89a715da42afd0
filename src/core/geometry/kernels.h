/* The SIMD inner loops of the geometry, over points, spheres and planes in structure-of-arrays groups of
 * eight. They work in single precision, on coordinates of about unit size. */
#ifndef DN_CORE_GEOMETRY_KERNELS_H
#define DN_CORE_GEOMETRY_KERNELS_H

#include "core/math/lanes.h"
#include "core/math/vec3.h"

/* Eight points. Spare lanes repeat a point. */
typedef struct dn_points8 {
    lanes x, y, z;
} dn_points8;

/* Eight spheres with radius w, or planes with offset w. Spare lanes hold DN_NO_SPHERE or DN_NO_PLANE. */
typedef struct dn_quads8 {
    lanes x, y, z, w;
} dn_quads8;

typedef struct dn_quad {
    float x, y, z, w;
} dn_quad;

#define DN_NO_SPHERE ((dn_quad){0, 0, 0, -1e30F})
#define DN_NO_PLANE ((dn_quad){0, 0, 0, 1e30F})

/* The mask of the active lanes of one group. */
typedef struct dn_lane_set {
    int group;
    unsigned bits;
} dn_lane_set;

struct dn_bvh;
struct dn_gjk_query;
struct dn_simplex;

typedef struct dn_kernels {
    /* The support function: returns the index of the point farthest along `direction`. */
    int (*support)(const dn_points8 *points, int groups, dn_quad direction);
    /* Returns the point's greatest signed distance above any of the planes. */
    float (*height)(const dn_quads8 *planes, int groups, dn_quad point);
    /* Returns the first plane that one of the points is above, or -1. `bound` is their bounding sphere. */
    int (*crossed_plane)(const dn_quads8 *planes, int groups, const dn_points8 *points, int point_groups,
                         dn_quad bound);
    /* Keeps the spheres that reach below the plane when their radius is multiplied by `radius_scale`. */
    int (*cull)(const dn_quads8 *spheres, dn_lane_set *sets, int set_count, dn_quad plane,
                float radius_scale);
    /* Returns the index of the sphere with the least signed distance from the point. */
    int (*nearest_sphere)(const dn_quads8 *spheres, const dn_lane_set *sets, int set_count, dn_quad point);
    /* Lists the spheres that overlap `probe`, in at most `max_sets` sets. */
    int (*overlapping)(const dn_quads8 *spheres, int groups, dn_quad probe, dn_lane_set *sets, int max_sets);
    /* Returns the slot of the nearest triangle, or -1 if none is nearer than point.w. */
    int (*nearest_triangle)(const struct dn_bvh *bvh, dn_quad point);
    /* Returns the plane that the point is highest above, or -1 if it is clearly above none. */
    int (*highest_plane)(const dn_quads8 *planes, int groups, dn_quad point);
    /* Returns the greatest height of the points above the plane, or 0, and sets that point's index. Run i
     * has the groups from starts[i] up to starts[i + 1], and is bounded by sphere i. */
    float (*max_height_above)(const dn_points8 *points, const int *starts, const dn_quads8 *spheres, int runs,
                              dn_quad plane, int *index);
    /* Returns the winding number. A child more than `beta` times its radius away is taken for a dipole. */
    double (*winding)(const struct dn_bvh *bvh, dn_quad point, float beta);
    struct dn_gjk_result (*gjk)(const struct dn_gjk_query *query, struct dn_simplex *simplex);
} dn_kernels;

const dn_kernels *dn_kernels_plain(void);
const dn_kernels *dn_kernels_avx2(void); /* NULL in a build for another processor */
const dn_kernels *dn_kernels_best(void);

static inline dn_quad dn_quad_of(vec3 v, double w)
{
    return (dn_quad){(float)v.x, (float)v.y, (float)v.z, (float)w};
}

static inline dn_quad dn_quad_of_plane(dn_plane plane)
{
    return dn_quad_of(plane.normal, plane.offset);
}

static inline vec3 dn_quad_xyz(dn_quad quad)
{
    return v3(quad.x, quad.y, quad.z);
}

static inline dn_plane dn_quad_plane(dn_quad quad)
{
    return (dn_plane){dn_quad_xyz(quad), quad.w};
}

static inline vec3 dn_point_at(const dn_points8 *points, unsigned index)
{
    const dn_points8 *group = points + index / DN_LANES;
    unsigned lane = index % DN_LANES;
    return v3(group->x[lane], group->y[lane], group->z[lane]);
}

/* Sets the entry after the last. If that starts a group, it pads the group. */
static inline void dn_point_append(dn_points8 *points, unsigned index, vec3 point)
{
    dn_points8 *group = points + index / DN_LANES;
    unsigned lane = index % DN_LANES;
    dn_quad p = dn_quad_of(point, 0);
    if (lane == 0)
        *group = (dn_points8){lanes_all(p.x), lanes_all(p.y), lanes_all(p.z)};
    else {
        group->x[lane] = p.x;
        group->y[lane] = p.y;
        group->z[lane] = p.z;
    }
}

static inline dn_quad dn_quad_at(const dn_quads8 *quads, unsigned index)
{
    const dn_quads8 *group = quads + index / DN_LANES;
    unsigned lane = index % DN_LANES;
    return (dn_quad){group->x[lane], group->y[lane], group->z[lane], group->w[lane]};
}

static inline void dn_quad_set(dn_quads8 *quads, unsigned index, dn_quad quad)
{
    dn_quads8 *group = quads + index / DN_LANES;
    unsigned lane = index % DN_LANES;
    group->x[lane] = quad.x;
    group->y[lane] = quad.y;
    group->z[lane] = quad.z;
    group->w[lane] = quad.w;
}

#endif
