/* Plans a collision-free path for a shape to the outside, without rotation. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_TASK_EXTRACTION_PATH_H
#define DN_COLLIDERS_TASK_EXTRACTION_PATH_H

#include "colliders/task/swept_shape.h"

/* Appends the waypoints, from `start`. If no path is found, returns false and the straight line that gets
 * farthest. The BVH's triangles lie within `extent` of the origin. */
bool dn_plan_extraction_path(dn_context *context, const dn_swept_shape *swept_shape, vec3 start,
                             const dn_bvh *bvh, double extent, dn_point_list *path);

#endif
