/* Films and what they touch, as points, edges and faces in trees.
 *
 * Each leaf is a face, and owns some of its points and edges, so that a pair of features is met once (Curtis,
 * Tamstorf and Manocha 2008). Point i is feature i, and the films' vertices are the first points. */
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
    int points[3], edges[3]; /* that it owns */
    int point_count, edge_count;
} dn_surface_leaf;

/* The left child comes next. */
typedef struct dn_surface_node {
    int right; /* or, for a leaf, its index with all bits flipped */
    float size;
    bool is_rectangle;
} dn_surface_node;

/* Bounds along eight directions, at the start and at the end of a straight move. */
typedef struct dn_swept_kdop {
    lanes low[2], high[2];
} dn_swept_kdop;

/* For a film whose rest shape lies in the x y plane. Where a branch fills a rectangle, the straight way
 * between two of its points stays in it. If its faces' gradients are then alike enough, no two points can
 * come near. */
typedef struct dn_gradient_bounds {
    lanes low, high; /* of the moved x axis, and in the upper lanes of y, at both ends of the move */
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
    dn_gradient_bounds *gradients; /* of each branch; NULL if they are of no use */
    lanes (*weights)[2];           /* of each face's two sides in its gradient */
    int first_leaf;
} dn_surface;

typedef struct dn_surfaces {
    DN_LIST(dn_surface) all; /* the films first */
    DN_LIST(dn_mesh_feature) parts;
    DN_LIST(dn_surface_leaf) leaves;
    DN_LIST(dn_surface_node) nodes;
    vec3 origin; /* of the bounds, which are in single precision */
    dn_swept_kdop *bounds;
    lanes (*projections)[2]; /* of each point */
} dn_surfaces;

/* A surface's own points, numbered from 0, and its faces. */
typedef struct dn_surface_def {
    dn_surface surface;
    const vec3 *points;
    const dn_mesh_feature *faces;
    const unsigned char *flat_sides; /* for each face, bit k if no edge runs from point k; may be NULL */
    int face_count;
} dn_surface_def;

/* Is given each pair that may come within the margin. */
typedef struct dn_broad_phase_query {
    const dn_surfaces *surfaces;
    const dn_surface *film, *other; /* the same, for a film with itself */
    double margin;
    double min_length_ratio; /* of their distance at rest: parts of one film that keep this do not count */
    bool wants_faces; /* whole faces that share no point, instead of the features that can meet first */
    void (*visit)(const struct dn_broad_phase_query *query, int first, int second);
    void *user;
} dn_broad_phase_query;

static inline bool dn_mesh_feature_has(const dn_mesh_feature *span, int point)
{
    return (span->points[0] == point) | (span->points[1] == point) | (span->points[2] == point);
}

void dn_surfaces_begin(dn_context *context, dn_surfaces *surfaces, int point_count, vec3 origin);
void dn_surfaces_add(dn_context *context, dn_surfaces *surfaces, const dn_surface_def *def);

/* Follows the adding of a film that can touch itself. */
void dn_surfaces_find_rectangles(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, const vec3 *rest);
void dn_surfaces_end(dn_context *context, dn_pool *pool, dn_surfaces *surfaces, int point_count);

#endif
