/* A convex hull with few vertices that still holds every point.
 *
 * Edges collapse outward, each to the point that adds least volume, as in the progressive hulls of
 * Sander et al. 2000. Dropping vertices instead would shrink the hull and open cracks. */
#ifndef DN_CORE_GEOMETRY_HULL_SIMPLIFY_H
#define DN_CORE_GEOMETRY_HULL_SIMPLIFY_H

#include "core/geometry/quickhull.h"

/* Points may be left this far outside: the rounding of single precision at unit size. */
#define DN_CAP_SLACK 1e-6

typedef struct dn_cap_limits {
    int most_vertices;
    const dn_quads *fence; /* planes that new vertices stay behind; they hold the points */
    double protrusion;     /* how far from the points' hull a new vertex should stay */
} dn_cap_limits;

/* False if the points have no volume, or no such hull was found. They are of about unit size. */
bool dn_cap_hull(dn_context *context, const dn_point_list *points, const dn_cap_limits *limits,
                 dn_point_list *vertices);

#endif
