/* An eight-way tree over triangles, for nearest points and winding numbers. */
#ifndef DN_CORE_GEOMETRY_BVH_H
#define DN_CORE_GEOMETRY_BVH_H

#include "core/base/context.h"
#include "core/geometry/kernels.h"
#include "core/geometry/triangle.h"

enum {
    DN_BVH_STACK = 96 /* seven waiting children on each level of a full tree */
};

typedef struct dn_bvh_node {
    dn_points8 low, high;
    int children[DN_LANES]; /* a node, or the complement of a leaf; 0 for none */
} dn_bvh_node;

/* Each triangle in its own frame, lying on its longest edge. That stays accurate for slivers. */
typedef struct dn_bvh_leaf {
    dn_points8 origin, along, across, normal;
    lanes base, apex_x, apex_y, inverse_left2, inverse_right2;
} dn_bvh_leaf;

/* A child seen from afar: its summed area vector, and a sphere round it. */
typedef struct dn_bvh_dipole {
    dn_quad area, sphere;
} dn_bvh_dipole;

typedef struct dn_bvh {
    const dn_kernels *kernels;
    const vec3 *vertices;
    const uint32_t (*triangles)[3];
    int *slots; /* the triangle in each lane of each leaf */
    int slot_count;
    dn_bvh_node *nodes;
    dn_bvh_dipole (*dipoles)[DN_LANES];
    dn_bvh_leaf *leaves;
} dn_bvh;

typedef struct dn_nearest {
    int triangle; /* -1 if there is none within the bound, which is then the distance */
    bool on_face; /* not on an edge or corner */
    vec3 point;
    double distance;
} dn_nearest;

/* Over `count` triangles, at least one: those that `chosen` lists, or the first if it is NULL. The
 * vertices are of about unit size, and must outlive the tree, as must the triangles. */
void dn_bvh_build(dn_context *context, dn_bvh *bvh, const vec3 *vertices, const uint32_t (*triangles)[3],
                  const int *chosen, int count);
void dn_bvh_release(dn_context *context, dn_bvh *bvh);

dn_nearest dn_bvh_nearest(const dn_bvh *bvh, vec3 point, double bound);

/* Good to a few hundredths (Barill et al. 2018, Fast Winding Numbers for Soups and Clouds). */
double dn_bvh_winding(const dn_bvh *bvh, vec3 point);

/* In size, and good to under a hundredth. */
bool dn_bvh_winding_exceeds(const dn_bvh *bvh, vec3 point, double least);

static inline dn_triangle dn_bvh_triangle(const dn_bvh *bvh, int index)
{
    const uint32_t *corners = bvh->triangles[index];
    return (dn_triangle){{bvh->vertices[corners[0]], bvh->vertices[corners[1]], bvh->vertices[corners[2]]}};
}

#endif
