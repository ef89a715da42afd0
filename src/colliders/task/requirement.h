/* One interaction, worked out on the mesh. Coordinates are a dn_space's, except in defs and zones. */
#ifndef DN_COLLIDERS_TASK_REQUIREMENT_H
#define DN_COLLIDERS_TASK_REQUIREMENT_H

#include "colliders/task/interaction.h"
#include "colliders/task/swept_shape.h"
#include "colliders/verify/constraints.h"

typedef struct dn_check_result {
    bool passed;
    bool mesh_at_fault;  /* the visual mesh itself does not keep the promise */
    const char *message; /* NULL if it passed */
    vec3 at;             /* m; NaN if there is no one place */
    double by;           /* m; NaN if there is no measure */
} dn_check_result;

enum {
    DN_REST_TILTS = 16
};

typedef struct dn_requirement {
    const dn_interaction *interaction;
    const char *place; /* in the task, for messages */
    dn_interaction_def def;
    dn_zone_def *zone;      /* NULL if it has none */
    dn_zone_def *touchable; /* what is promised of a grasp's zone, if that is not all */
    dn_solids fingers;      /* of a grasp; `solids` has those that are promised */
    dn_solids solids;       /* that no hull may enter: fingers, or the way of a shape */
    dn_swept_shape mover, blocked;
    vec3 start, end; /* of the travel of `insert`, or of the fall of `contain` to its floor */
    bool has_floor;
    dn_check_result on_mesh;
} dn_requirement;

static inline const dn_zone_def *dn_promised_zone(const dn_requirement *promise)
{
    return promise->touchable ? promise->touchable : promise->zone;
}

/* What promises are worked out against. */
typedef struct dn_task_scene {
    const dn_space *space;
    int triangle_count; /* of the visual mesh; the space's later ones were added */
    double tolerance;   /* outside the zones, m */
    dn_constraints *constraints;
} dn_task_scene;

/* Each sets `on_mesh`, and all but the first add constraints unless the mesh is at fault. */
void dn_promise_grasp(dn_context *context, const dn_task_scene *ground, dn_requirement *promise);
void dn_promise_insert(dn_context *context, const dn_task_scene *ground, dn_requirement *promise);
void dn_promise_contain(dn_context *context, const dn_task_scene *ground, dn_requirement *promise);
void dn_promise_rest(dn_context *context, const dn_task_scene *ground, dn_requirement *promise);

/* Keeps room for the promised fingers, and for the others where no envelope is in the way. */
void dn_keep_out_of_fingers(dn_context *context, const dn_task_scene *ground, const dn_requirement *promise);

/* Direction 0 is the plane's own, and the others those of the object tipped a little. */
vec3 dn_rest_direction(const dn_requirement *promise, int index);

/* The widest clearance with which the `blocks` shape gets through, from starts within the play; not positive
 * if it is always stopped. */
double dn_blocked_clearance(dn_context *context, const dn_requirement *promise, dn_frame frame,
                            const dn_bvh *bvh);

/* `at` and `by` are in the frame. The message is "`what` by 1 mm at (x, y, z) mm". */
dn_check_result dn_verdict_broken(dn_context *context, dn_frame frame, const char *what, double by, vec3 at);

dn_zone_def *dn_triangle_zone(dn_context *context, const dn_indices *triangles, double tolerance,
                              double inward);

#endif
