/* The outer hulls that replace a region's detail, for the "envelope" interaction. Coordinates are a
 * dn_space's. */
#ifndef DN_COLLIDERS_TASK_OUTER_HULL_H
#define DN_COLLIDERS_TASK_OUTER_HULL_H

#include "colliders/task/samples.h"
#include "core/geometry/polytope.h"
#include "core/geometry/rounded_hull.h"

/* Space that another interaction needs. A whole outer hull may meet this fraction of the solids, and the
 * decomposition then cuts into it. A reduced one may meet none. */
typedef struct dn_reserved_space {
    dn_rounded_hulls solids;
    double allowed_fraction;
} dn_reserved_space;

typedef DN_LIST(dn_reserved_space) dn_reserved_spaces;

typedef struct dn_outer_hulls {
    DN_LIST(dn_polytope) hulls;
    dn_indices triangles; /* the triangles that they were made from */
    bool was_reduced;
} dn_outer_hulls;

/* Builds one convex hull of the facets. If that meets reserved space, the nearest facets are left out and
 * each connected component of the rest is tried by itself; it is kept if it hides more than `tolerance`. */
dn_outer_hulls dn_build_outer_hulls(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                                    dn_facets facets, const dn_reserved_spaces *reservations,
                                    double tolerance);

#endif
