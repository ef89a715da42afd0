/* The last resort of a round shape with too few vertices: they slide along the limit of the tolerance
 * until their hull holds every point. */
#ifndef DN_COLLIDERS_DECOMPOSE_HULL_RELAX_H
#define DN_COLLIDERS_DECOMPOSE_HULL_RELAX_H

#include "colliders/verify/input.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

/* `vertices` has a first guess. On success they are within the tolerance and behind the fence. */
bool dn_relax_vertices(dn_context *context, const dn_decomposition_input *job, dn_cloud points,
                       const dn_quads *fence, double tolerance, dn_point_list *vertices);

#endif
