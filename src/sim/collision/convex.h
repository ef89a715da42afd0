/* One convex piece of an object's shape, in the object's frame. */
#ifndef DN_SIM_COLLISION_CONVEX_H
#define DN_SIM_COLLISION_CONVEX_H

#include "core/base/pool.h"
#include "core/geometry/polytope.h"

typedef enum dn_convex_kind {
    DN_CONVEX_PLANE, /* all below z = 0 */
    DN_CONVEX_BOX,   /* a polytope whose faces are in dn_face's order */
    DN_CONVEX_POLYTOPE,
    DN_CONVEX_ROUND, /* within `radius` of a stretch of the z axis */
    DN_CONVEX_CYLINDER
} dn_convex_kind;

enum {
    DN_FEATURE_CORNERS = 16
};

typedef struct dn_convex_face {
    dn_plane plane;
    int first, count; /* in `corners`, counter-clockwise from outside */
} dn_convex_face;

typedef struct dn_convex {
    dn_convex_kind kind;
    vec3 half; /* the sides of a box; z is also the half length of a cylinder, or of a round shape's core */
    double radius;
    vec3 centre;
    double bound;     /* the radius of a sphere round it, from the centre */
    double thickness; /* the diameter of a ball that fits in it */
    vec3 *vertices;
    int vertex_count;
    dn_convex_face *faces;
    int face_count;
    int *corners;
} dn_convex;

/* The face, line or point of a shape that looks most in some direction. */
typedef struct dn_feature {
    vec3 corner[DN_FEATURE_CORNERS];
    int count;
    vec3 normal; /* of a face */
    int face;    /* of a polytope, or -1 */
} dn_feature;

dn_convex dn_convex_box(dn_context *context, dn_pool *pool, vec3 sides);
dn_convex dn_convex_rod(dn_convex_kind kind, double diameter, double length);
dn_convex dn_convex_polytope(dn_context *context, dn_pool *pool, const dn_polytope *hull);

/* The farthest point along a unit direction, with the surface moved about `inset` inward. */
vec3 dn_convex_support(const dn_convex *convex, vec3 direction, double inset);

void dn_convex_feature(const dn_convex *convex, vec3 direction, dn_feature *feature);

/* The normals of up to `most` faces that meet at the support point. Returns how many. */
int dn_convex_normals_at(const dn_convex *convex, vec3 direction, vec3 *normals, int capacity);

/* How far a point is inside; not positive outside. */
double dn_convex_depth(const dn_convex *convex, vec3 point);

/* How far along a line it enters the shape, which may be behind `origin`. Infinite if it misses. */
double dn_convex_raycast(const dn_convex *convex, vec3 origin, vec3 direction, vec3 *normal);

#endif
