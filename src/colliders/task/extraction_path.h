/* A way for a shape from a place to the outside, without turning. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_TASK_EXTRACTION_PATH_H
#define DN_COLLIDERS_TASK_EXTRACTION_PATH_H

#include "colliders/task/swept_shape.h"

/* The corners of the way, from `start`. If none is found, returns false and the straight line that gets
 * farthest. The tree's triangles lie within `extent` of the origin. */
bool dn_plan_extraction_path(dn_context *context, const dn_swept_shape *mover, vec3 start, const dn_bvh *bvh,
                             double extent, dn_point_list *way);

#endif
