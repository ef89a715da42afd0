/* An incremental convex hull on exact predicates (Barber, Dobkin and Huhdanpaa 1996).
 *
 * Points are snapped to a lattice of 2^-36, and must lie within 16 of the origin. There
 * 128-bit integers decide every orientation, so no input can fold the surface. */
#ifndef DN_CORE_GEOMETRY_QUICKHULL_H
#define DN_CORE_GEOMETRY_QUICKHULL_H

#include "core/geometry/packed.h"

typedef struct dn_hull_face {
    int vertex[3];    /* counter-clockwise from outside */
    int neighbour[3]; /* across the edge that starts at each vertex */
    dn_plane plane;
    double area;
    int waiting; /* the first of the points above this face, which is the highest, or -1 */
    double waiting_height;
    int visit;
    bool alive;
} dn_hull_face;

typedef struct dn_hull_point {
    vec3 at;
    int next; /* waiting above the same face */
    int face; /* one that it is a vertex of, or -1 */
} dn_hull_point;

/* Faces and points keep their indices. Zero is an empty hull, and one can be started again. */
typedef struct dn_hull {
    DN_LIST(dn_hull_point) points;
    DN_LIST(dn_hull_face) faces;
    int vertex_count;
    double slack; /* points no higher above the surface than this are dropped */
    int visit;
    dn_indices seen, horizon;
} dn_hull;

/* Makes a first tetrahedron, with the other points waiting. False if they have no volume. */
bool dn_hull_start(dn_context *context, dn_hull *hull, const vec3 *points, int count, double slack);

/* Takes in waiting points until none is left, which returns true, or the hull has `most_vertices`. Under
 * such a limit the highest go first; 0 means none. */
bool dn_hull_expand(dn_context *context, dn_hull *hull, int most_vertices);

/* Adds a point that is above `face`. */
void dn_hull_insert(dn_context *context, dn_hull *hull, vec3 point, int face);

void dn_hull_vertices(dn_context *context, const dn_hull *hull, dn_point_list *vertices);

void dn_hull_release(dn_context *context, dn_hull *hull);

/* The next face round a vertex. */
static inline int dn_hull_next_face(const dn_hull *hull, int face, int vertex)
{
    const dn_hull_face *f = &hull->faces.items[face];
    return f->neighbour[f->vertex[0] == vertex ? 0 : f->vertex[1] == vertex ? 1 : 2];
}

#endif
