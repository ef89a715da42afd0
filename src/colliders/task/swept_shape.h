/* A task's shape as convex pieces that can be swept through a dn_space, in whose coordinates all this is. */
#ifndef DN_COLLIDERS_TASK_SWEPT_SHAPE_H
#define DN_COLLIDERS_TASK_SWEPT_SHAPE_H

#include "colliders/task/shape.h"
#include "core/geometry/convex_parts.h"
#include "core/geometry/free_space.h"
#include "core/geometry/rounded_hull.h"

/* Shapes are shrunk by this much, so that touching does not count as penetration. */
#define DN_CONTACT_MARGIN 5e-5

typedef struct dn_swept_shape {
    dn_point_lists pieces;      /* relative to the shape's centre */
    double radius;              /* rounding radius of each piece */
    double reach;               /* bounding radius about the centre */
    double approximation_error; /* how far the pieces may stand proud of a partner mesh */
} dn_swept_shape;

/* `travel` is the axis of a rod that states no rotation. A partner mesh is one hull at `level` 0, and is
 * followed four times as closely at each next level. */
dn_swept_shape dn_swept_shape_of(dn_context *context, const dn_task_shape *shape, dn_frame frame, vec3 travel,
                                 int level);

/* Takes the Minkowski sum with a disc of radius `play`, at right angles to the travel. */
void dn_swept_shape_widen(dn_context *context, dn_swept_shape *swept_shape, vec3 travel, double play);

/* Appends the swept volume of each piece. */
void dn_shape_sweep(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 to,
                    dn_rounded_hulls *solids);

bool dn_shape_path_is_clear(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 to,
                            const dn_bvh *bvh);

/* Returns how far the shape can translate, up to `max_distance`, to within `precision`. */
double dn_shape_cast(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 direction,
                     double max_distance, double precision, const dn_bvh *bvh);

dn_mesh_penetration dn_solids_intrusion(dn_context *context, const dn_rounded_hulls *solids,
                                        const dn_bvh *bvh);

#endif
