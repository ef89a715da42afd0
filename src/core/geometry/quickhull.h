/* Quickhull: an incremental convex hull (Barber, Dobkin and Huhdanpaa 1996), on exact predicates.
 *
 * Points are snapped to a lattice of 2^-36, and must lie within 16 of the origin. There 128-bit integers
 * decide every orientation, so no input can fold the surface. */
#ifndef DN_CORE_GEOMETRY_QUICKHULL_H
#define DN_CORE_GEOMETRY_QUICKHULL_H

#include "core/geometry/packed.h"

typedef struct dn_quickhull_face {
    int vertex[3];    /* counter-clockwise from outside */
    int neighbour[3]; /* across the edge that starts at each vertex */
    dn_plane plane;
    double area;
    int outside_set; /* linked list of the points above this face, highest first; -1 if empty */
    double outside_height;
    int visit;
    bool alive;
} dn_quickhull_face;

typedef struct dn_quickhull_point {
    vec3 at;
    int next; /* in the same outside set */
    int face; /* an incident face, or -1 if the point is not a vertex */
} dn_quickhull_point;

/* Faces and points keep their indices. A zeroed hull is empty, and one can be initialised again. */
typedef struct dn_quickhull {
    DN_LIST(dn_quickhull_point) points;
    DN_LIST(dn_quickhull_face) faces;
    int vertex_count;
    double slack; /* points no higher above the surface than this are dropped */
    int visit;
    dn_indices visible, horizon;
} dn_quickhull;

/* Makes the initial tetrahedron and its outside sets. Returns false if the points have no volume. */
bool dn_quickhull_init(dn_context *context, dn_quickhull *hull, const vec3 *points, int count, double slack);

/* Adds outside points until none is left, which returns true, or the hull has `max_vertices`. Under such a
 * limit the highest go first; 0 means no limit. */
bool dn_quickhull_expand(dn_context *context, dn_quickhull *hull, int max_vertices);

/* Adds a point that is above `face`. */
void dn_quickhull_insert(dn_context *context, dn_quickhull *hull, vec3 point, int face);

void dn_quickhull_vertices(dn_context *context, const dn_quickhull *hull, dn_point_list *vertices);

void dn_quickhull_release(dn_context *context, dn_quickhull *hull);

/* Returns the next face in a vertex's one-ring. */
static inline int dn_quickhull_next_face(const dn_quickhull *hull, int face, int vertex)
{
    const dn_quickhull_face *f = &hull->faces.items[face];
    return f->neighbour[f->vertex[0] == vertex ? 0 : f->vertex[1] == vertex ? 1 : 2];
}

#endif
