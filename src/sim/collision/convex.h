/* One convex piece of an object's shape, in the object's frame: its support function, features and ray
 * casts. */
#ifndef DN_SIM_COLLISION_CONVEX_H
#define DN_SIM_COLLISION_CONVEX_H

#include "core/base/pool.h"
#include "core/geometry/hull_set.h"

typedef enum dn_convex_kind {
    DN_CONVEX_PLANE, /* the half-space below z = 0 */
    DN_CONVEX_BOX,   /* a polytope whose faces are in dn_face's order */
    DN_CONVEX_POLYTOPE,
    DN_CONVEX_ROUND, /* a sphere or a capsule, along z */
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
    vec3 half; /* a box's half extents; z is also a cylinder's half length, or that of a capsule's core */
    double radius;
    vec3 centre;
    double bound;     /* the radius of its bounding sphere about `centre` */
    double thickness; /* the diameter of a ball that fits in it */
    vec3 *vertices;
    int vertex_count;
    dn_convex_face *faces;
    int face_count;
    int *corners;
    /* A collider's round primitive is a polytope with this exact shape too. Bodies and cups meet the exact
     * shape, and films the polytope. */
    struct dn_placed_rod *rod;
} dn_convex;

typedef struct dn_placed_rod {
    dn_convex shape;
    dn_transform frame; /* in the object's */
} dn_placed_rod;

/* The support feature of a shape in some direction: a face, a segment or a point. */
typedef struct dn_feature {
    vec3 corner[DN_FEATURE_CORNERS];
    int count;
    vec3 normal; /* of a face */
    int face;    /* of a polytope, or -1 */
} dn_feature;

dn_convex dn_convex_box(dn_context *context, dn_pool *pool, vec3 sides);
dn_convex dn_convex_rod(dn_convex_kind kind, double diameter, double length);
dn_convex dn_convex_polytope(dn_context *context, dn_pool *pool, const dn_polytope *hull);
dn_convex dn_convex_of_piece(dn_context *context, dn_pool *pool, const dn_piece *piece);

/* Returns the support point along a unit direction, with the surface moved about `inset` inward. */
vec3 dn_convex_support(const dn_convex *convex, vec3 direction, double inset);

void dn_convex_feature(const dn_convex *convex, vec3 direction, dn_feature *feature);

/* Fills the normals of up to `capacity` faces that meet at the support point, and returns how many. */
int dn_convex_normals_at(const dn_convex *convex, vec3 direction, vec3 *normals, int capacity);

/* Returns a point's penetration depth, which is not positive outside. */
double dn_convex_depth(const dn_convex *convex, vec3 point);

/* Returns the distance along a line at which it enters the shape, which may be negative. A miss is
 * infinite. */
double dn_convex_raycast(const dn_convex *convex, vec3 origin, vec3 direction, vec3 *normal);

#endif
