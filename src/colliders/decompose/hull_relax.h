/* Vertex relaxation, the last resort for a round shape under a low vertex limit. The vertices slide along
 * the tolerance's offset surface until their hull contains every point. */
#ifndef DN_COLLIDERS_DECOMPOSE_HULL_RELAX_H
#define DN_COLLIDERS_DECOMPOSE_HULL_RELAX_H

#include "colliders/verify/input.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

/* `vertices` holds an initial guess. On success they are within the tolerance and behind `limit_planes`. */
bool dn_relax_vertices(dn_context *context, const dn_decomposition_input *input, dn_cloud points,
                       const dn_quads *limit_planes, double tolerance, dn_point_list *vertices);

#endif
