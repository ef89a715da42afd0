/* A task's shape as convex pieces that can be swept through a dn_space, in whose coordinates all this is. */
#ifndef DN_COLLIDERS_TASK_SWEPT_SHAPE_H
#define DN_COLLIDERS_TASK_SWEPT_SHAPE_H

#include "colliders/task/shape.h"
#include "core/geometry/convex_parts.h"
#include "core/geometry/free_space.h"
#include "core/geometry/rounded_hull.h"

/* Shapes are made this much smaller, so that one which only touches is not in the way. */
#define DN_TOUCH 5e-5

typedef struct dn_swept_shape {
    dn_point_lists pieces; /* round the shape's centre */
    double radius;         /* of each piece, round its points */
    double reach;          /* of the whole, from the centre */
    double roughness;      /* how far the pieces may stand proud of a partner mesh */
} dn_swept_shape;

/* `travel` is the axis of a rod that states no rotation. A partner mesh is one hull at `level` 0, and is
 * followed four times as closely at each next level. */
dn_swept_shape dn_mover_of(dn_context *context, const dn_task_shape *shape, dn_frame frame, vec3 travel,
                           int level);

/* Also covers each place within `play` to the side of its travel. */
void dn_mover_widen(dn_context *context, dn_swept_shape *mover, vec3 travel, double play);

/* Appends the space that it passes through. */
void dn_mover_sweep(dn_context *context, const dn_swept_shape *mover, vec3 from, vec3 to, dn_solids *solids);

bool dn_mover_passes(dn_context *context, const dn_swept_shape *mover, vec3 from, vec3 to, const dn_bvh *bvh);

/* How far it can go, up to `most`, to within `precision`. */
double dn_mover_free_travel(dn_context *context, const dn_swept_shape *mover, vec3 from, vec3 direction,
                            double most, double precision, const dn_bvh *bvh);

dn_intrusion dn_solids_intrusion(dn_context *context, const dn_solids *solids, const dn_bvh *bvh);

#endif
