/* Finds where a round finger can come straight from outside and touch a region. Coordinates are a
 * dn_space's. */
#ifndef DN_COLLIDERS_TASK_FINGERS_H
#define DN_COLLIDERS_TASK_FINGERS_H

#include "colliders/task/samples.h"
#include "core/geometry/rounded_hull.h"

/* Returns capsules that touch the mesh, spread over the samples. Each sample has room for a ball of
 * `radius`. */
dn_rounded_hulls dn_find_fingers(dn_context *context, const dn_space *space, const dn_samples *samples,
                                 double radius);

/* Appends the triangles that face the samples across a gap that a few fingers would fill. */
void dn_find_facing_walls(dn_context *context, const dn_space *space, const dn_samples *samples,
                          double radius, dn_indices *triangles);

/* Tests whether a fingertip stays half its radius clear of the triangles that are not grasped. */
bool dn_is_finger_clear(const dn_bvh *others, vec3 tip, double radius);

/* Returns those of the triangles that such a fingertip can touch somewhere. */
dn_indices dn_find_touchable(dn_context *context, const dn_space *space, const dn_bvh *others,
                             const dn_indices *triangles, double radius);

#endif
