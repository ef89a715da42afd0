/* The last resort of a round shape with too few vertices: they slide along the limit of the tolerance
 * until their hull holds every point. */
#ifndef DN_COLLIDER_RELAX_H
#define DN_COLLIDER_RELAX_H

#include "collider/job.h"
#include "geometry/gjk.h"
#include "geometry/packed.h"

/* `vertices` has a first guess. On success they are within the tolerance and behind the fence. */
bool dn_relax_vertices(dn_context *context, const dn_job *job, dn_cloud points, const dn_quads *fence,
                       double tolerance, dn_point_list *vertices);

#endif
