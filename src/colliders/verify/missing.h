/* The inward error bound: the one-sided Hausdorff distance from the reachable surface to the hulls. */
#ifndef DN_COLLIDERS_VERIFY_MISSING_H
#define DN_COLLIDERS_VERIFY_MISSING_H

#include "colliders/verify/branch_and_bound.h"

dn_error_bound dn_bound_missing(dn_context *context, const dn_decomposition_input *input,
                                const dn_polytope *hulls, int count);

/* Samples the error at points of the mesh, for pictures: the distance to the hulls, or 0 where
 * unreachable. */
void dn_sample_missing(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hulls,
                       int count, const vec3 *points, int point_count, double *distances);

#endif
