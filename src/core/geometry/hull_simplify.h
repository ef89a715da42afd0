/* Conservative convex hull simplification: a hull with few vertices that still contains every point.
 *
 * Edges collapse outward, each to the point that adds the least volume, as in the progressive hulls of
 * Sander et al. 2000. Dropping vertices instead would shrink the hull and open cracks. */
#ifndef DN_CORE_GEOMETRY_HULL_SIMPLIFY_H
#define DN_CORE_GEOMETRY_HULL_SIMPLIFY_H

#include "core/geometry/quickhull.h"

/* Points may be left this far outside: the rounding of single precision at unit size. */
#define DN_SIMPLIFY_SLACK 1e-6

typedef struct dn_simplify_limits {
    int max_vertices;
    const dn_quads *limit_planes; /* contain the points; new vertices stay behind them */
    double protrusion;            /* soft limit on a new vertex's distance from the points' hull */
} dn_simplify_limits;

/* Returns false if the points have no volume, or no such hull was found. They are of about unit size. */
bool dn_simplify_hull(dn_context *context, const dn_point_list *points, const dn_simplify_limits *limits,
                      dn_point_list *vertices);

#endif
