/* The outward error bound: a one-sided Hausdorff distance from the hulls to the mesh, counted only in
 * the free space that a sphere can reach from outside. */
#ifndef DN_COLLIDERS_VERIFY_EXCESS_H
#define DN_COLLIDERS_VERIFY_EXCESS_H

#include "colliders/verify/branch_and_bound.h"

dn_measure dn_measure_excess(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hulls,
                             int count);

/* Whether the point's excess is over `share` of its tolerance. */
bool dn_exceeds_tolerance(const dn_decomposition_input *job, vec3 point, double share);

/* Appends such a point for each face that has one, and a witness that the hull holds. */
void dn_find_excess(dn_context *context, const dn_decomposition_input *job, const dn_polytope *hull,
                    double share, dn_point_list *points);

#endif
