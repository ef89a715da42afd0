/* Overlaps neighbouring hulls at their seams. An engine pushes a body out of each hull by the nearest face,
 * so where two hulls only abut, a thin body that sinks in is pushed sideways by both, and slips between them.
 */
#ifndef DN_COLLIDERS_DECOMPOSE_SEAM_H
#define DN_COLLIDERS_DECOMPOSE_SEAM_H

#include "colliders/verify/input.h"
#include "core/geometry/hull_set.h"

/* Returns how far a hull reaches into its neighbour, where there is room. */
double dn_seam_overlap(const dn_decomposition_input *input);

/* Extends the pieces into one another. Each still contains what it did, with no more vertices, and is
 * verified. */
void dn_overlap_seams(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces);

#endif
