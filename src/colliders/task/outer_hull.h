/* The outer hulls that stand for a region. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_TASK_OUTER_HULL_H
#define DN_COLLIDERS_TASK_OUTER_HULL_H

#include "colliders/task/samples.h"
#include "core/geometry/polytope.h"
#include "core/geometry/rounded_hull.h"

/* Space that another interaction needs. A whole envelope may meet this share of the solids, and
 * the search then cuts into it. What is left of one that has given way may meet none. */
typedef struct dn_claim {
    dn_solids solids;
    double spare_share;
} dn_claim;

typedef DN_LIST(dn_claim) dn_claims;

typedef struct dn_envelope {
    DN_LIST(dn_polytope) hulls;
    dn_indices triangles; /* that they were made from */
    bool gave_way;
} dn_envelope;

/* One hull round the facets. If that is in a claim's way, the facets nearest to the claim are left out and
 * each connected piece of the rest is tried by itself; it is kept if it hides more than `tolerance`. */
dn_envelope dn_wrap_facets(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                           dn_facets facets, const dn_claims *claims, double tolerance);

#endif
