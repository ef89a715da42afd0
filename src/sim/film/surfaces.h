/* The bounding volume hierarchies (BVHs) of the broad phase, over the points, edges and faces of films and
 * obstacles.
 *
 * Each leaf is a face that owns some of its points and edges, so that a pair of features is met once: the
 * representative triangles of Curtis, Tamstorf and Manocha (2008). Point i is feature i, and the films'
 * vertices are the first points. */
#ifndef DN_SIM_FILM_SURFACES_H
#define DN_SIM_FILM_SURFACES_H

#include "core/base/pool.h"
#include "core/math/wide.h"

typedef struct dn_mesh_feature {
    int points[3]; /* the last is repeated to fill it */
    int count;
} dn_mesh_feature;

typedef struct dn_surface_leaf {
    int face;
    int points[3], edges[3]; /* the features that it owns */
    int point_count, edge_count;
} dn_surface_leaf;

/* A BVH node. Its left child is the next node. */
typedef struct dn_surface_node {
    int right; /* the right child, or a leaf's index with all bits flipped */
    float size;
    bool is_rectangle;
} dn_surface_node;

/* A k-DOP with eight axes, at the start and at the end of a linear motion. */
typedef struct dn_swept_kdop {
    lanes low[2], high[2];
} dn_swept_kdop;

/* Bounds on the deformation gradient, which cull self-collision in a film that rests in the x y plane. If a
 * node fills a rectangle, the segment between any two of its points stays inside it. If its faces' gradients
 * are also alike enough, no two of those points can come close. */
typedef struct dn_gradient_bounds {
    lanes low, high; /* the deformed x axis, and y in the upper lanes, over both ends of the motion */
} dn_gradient_bounds;

typedef enum dn_surface_kind {
    DN_SURFACE_FACES,   /* grown by the radius; a face may be a line or a point */
    DN_SURFACE_WIRES,   /* only the edges and points count */
    DN_SURFACE_CYLINDER /* a cylinder round its one line */
} dn_surface_kind;

typedef struct dn_surface {
    dn_surface_kind kind;
    double radius;
    int owner; /* a film, or an obstacle */
    int first_point, point_count;
    int root, node_count;
    dn_gradient_bounds *gradients; /* one a node; NULL if they cannot cull */
    lanes (*weights)[2];           /* the weights of each face's two sides in its gradient */
    int first_leaf;
} dn_surface;

typedef struct dn_surfaces {
    DN_LIST(dn_surface) all; /* the films first */
    DN_LIST(dn_mesh_feature) parts;
    DN_LIST(dn_surface_leaf) leaves;
    DN_LIST(dn_surface_node) nodes;
    vec3 origin; /* the origin of the bounds, which are in single precision */
    dn_swept_kdop *bounds;
    lanes (*projections)[2]; /* each point along the k-DOP's axes, at both ends */
} dn_surfaces;

/* A surface's own points, numbered from 0, and its faces. */
typedef struct dn_surface_def {
    dn_surface surface;
    const vec3 *points;
    const dn_mesh_feature *faces;
    const unsigned char *flat_sides; /* for each face, bit k if no edge runs from point k; may be NULL */
    int face_count;
} dn_surface_def;

/* A broad phase query. `visit` is called with each pair of features that may come within the margin. */
typedef struct dn_broad_phase_query {
    const dn_surfaces *surfaces;
    const dn_surface *film, *other; /* the same, for a film with itself */
    double margin;
    double min_length_ratio; /* parts of one film that keep this fraction of their rest distance are culled */
    bool wants_faces;        /* visit faces that share no point, instead of point-face and edge-edge pairs */
    void (*visit)(const struct dn_broad_phase_query *query, int first, int second);
    void *user;
} dn_broad_phase_query;

static inline bool dn_mesh_feature_has(const dn_mesh_feature *span, int point)
{
    return (span->points[0] == point) | (span->points[1] == point) | (span->points[2] == point);
}

void dn_surfaces_begin(dn_context *context, dn_surfaces *surfaces, int point_count, vec3 origin);
void dn_surfaces_add(dn_context *context, dn_surfaces *surfaces, const dn_surface_def *def);

/* Prepares self-collision culling for the film that was added last. */
void dn_surfaces_find_rectangles(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, const vec3 *rest);
void dn_surfaces_end(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, int point_count);

#endif
