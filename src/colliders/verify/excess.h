/* The outward error bound: a one-sided Hausdorff distance from the hulls to the mesh, counted only in
 * the free space that a sphere can reach from outside. */
#ifndef DN_COLLIDERS_VERIFY_EXCESS_H
#define DN_COLLIDERS_VERIFY_EXCESS_H

#include "colliders/verify/branch_and_bound.h"

dn_error_bound dn_bound_excess(dn_context *context, const dn_decomposition_input *input,
                               const dn_polytope *hulls, int count);

/* Returns whether the point's excess is over `fraction` of its tolerance. */
bool dn_exceeds_tolerance(const dn_decomposition_input *input, vec3 point, double fraction);

/* Appends such a point for each face that has one, and a witness if the hull contains one. It skips the faces
 * that `is_verified` marks, unless that is NULL. */
void dn_find_new_excess(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hull,
                        const bool *is_verified, double fraction, dn_point_list *points);

static inline void dn_find_excess(dn_context *context, const dn_decomposition_input *input,
                                  const dn_polytope *hull, double fraction, dn_point_list *points)
{
    dn_find_new_excess(context, input, hull, NULL, fraction, points);
}

#endif
