/* A convex polytope: a finished convex hull, as vertices and triangles. */
#ifndef DN_CORE_GEOMETRY_POLYTOPE_H
#define DN_CORE_GEOMETRY_POLYTOPE_H

#include "core/geometry/quickhull.h"
#include "core/geometry/triangle.h"

typedef struct dn_polytope {
    vec3 *vertices;
    int vertex_count;
    uint32_t (*triangles)[3];
    int triangle_count; /* 0 if the points have no volume; they are then all kept */
} dn_polytope;

/* Builds the convex hull. The points may have any scale and position, and become vertices unchanged. */
dn_polytope dn_polytope_of(dn_context *context, const vec3 *points, int count);
void dn_polytope_release(dn_context *context, dn_polytope *polytope);

double dn_polytope_volume(const dn_polytope *polytope, vec3 *centre);

/* Returns the distance from an interior point to the nearest face. */
double dn_polytope_depth(const dn_polytope *polytope, vec3 point);

/* Returns whether the point is at most `slack` above each face. */
bool dn_polytope_contains(const dn_polytope *polytope, vec3 point, double slack);

/* Appends the corners of the part below the plane. */
void dn_polytope_clip(dn_context *context, const dn_polytope *polytope, dn_plane plane,
                      dn_point_list *corners);

/* Removes, one by one, the points within `slack` of the hull of the rest. They are of about unit size. */
void dn_drop_redundant_points(dn_context *context, dn_point_list *points, double slack);

/* Returns the outward plane of each face, packed for the kernels. */
dn_quads dn_polytope_planes(dn_context *context, const dn_polytope *polytope);

static inline dn_triangle dn_polytope_triangle(const dn_polytope *polytope, int index)
{
    const uint32_t *corners = polytope->triangles[index];
    const vec3 *v = polytope->vertices;
    return (dn_triangle){{v[corners[0]], v[corners[1]], v[corners[2]]}};
}

#endif
