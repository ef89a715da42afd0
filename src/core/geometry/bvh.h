/* An eight-wide bounding volume hierarchy (BVH) of axis-aligned bounding boxes (AABBs) over triangles. It
 * answers closest-point queries and computes generalised winding numbers. */
#ifndef DN_CORE_GEOMETRY_BVH_H
#define DN_CORE_GEOMETRY_BVH_H

#include "core/base/context.h"
#include "core/geometry/kernels.h"
#include "core/geometry/triangle.h"

enum {
    DN_BVH_STACK = 96 /* seven pending children on each level of a full tree */
};

typedef struct dn_bvh_node {
    dn_points8 low, high;
    int children[DN_LANES]; /* a node index, or ~leaf index; 0 for none */
} dn_bvh_node;

/* Eight triangles, each in a local frame along its longest edge, which stays accurate for slivers. */
typedef struct dn_bvh_leaf {
    dn_points8 origin, along, across, normal;
    lanes base, apex_x, apex_y, inverse_left2, inverse_right2;
} dn_bvh_leaf;

/* The far-field approximations of a node's children: their summed area vectors and their bounding spheres.
 * Spare lanes are zero. */
typedef struct dn_bvh_dipoles {
    dn_points8 areas;
    dn_quads8 spheres;
} dn_bvh_dipoles;

typedef struct dn_bvh {
    const dn_kernels *kernels;
    const vec3 *vertices;
    const uint32_t (*triangles)[3];
    int *slots; /* the triangle in each lane of each leaf */
    int slot_count;
    dn_bvh_node *nodes;
    dn_bvh_dipoles *dipoles; /* one per node */
    dn_bvh_leaf *leaves;
} dn_bvh;

typedef struct dn_nearest {
    int triangle; /* -1 if there is none within the bound, which is then the distance */
    bool on_face; /* the point is not on an edge or a vertex */
    vec3 point;
    double distance;
} dn_nearest;

/* Builds the BVH over `count` triangles, at least one: those in `subset`, or the first ones if it is NULL.
 * The vertices are of about unit size. They and the triangles must outlive the BVH. */
void dn_bvh_build(dn_context *context, dn_bvh *bvh, const vec3 *vertices, const uint32_t (*triangles)[3],
                  const int *subset, int count);
void dn_bvh_release(dn_context *context, dn_bvh *bvh);

dn_nearest dn_bvh_nearest(const dn_bvh *bvh, vec3 point, double bound);

/* Returns the generalised winding number, accurate to a few hundredths (Barill et al. 2018, Fast Winding
 * Numbers for Soups and Clouds). */
double dn_bvh_winding(const dn_bvh *bvh, vec3 point);

/* Compares the winding number's magnitude with `threshold`. The sum is refined only where the usual one,
 * which errs by a few hundredths, is that close to it. */
bool dn_bvh_winding_exceeds(const dn_bvh *bvh, vec3 point, double threshold);

static inline dn_triangle dn_bvh_triangle(const dn_bvh *bvh, int index)
{
    const uint32_t *corners = bvh->triangles[index];
    return (dn_triangle){{bvh->vertices[corners[0]], bvh->vertices[corners[1]], bvh->vertices[corners[2]]}};
}

#endif
