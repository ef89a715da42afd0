/* A requirement is one interaction compiled for the mesh. Coordinates are a dn_space's, except in defs and
 * zones. */
#ifndef DN_COLLIDERS_TASK_REQUIREMENT_H
#define DN_COLLIDERS_TASK_REQUIREMENT_H

#include "colliders/task/interaction.h"
#include "colliders/task/swept_shape.h"
#include "colliders/verify/constraints.h"

typedef struct dn_check_result {
    bool passed;
    bool mesh_at_fault;  /* the visual mesh itself does not meet the requirement */
    const char *message; /* NULL if it passed */
    vec3 at;             /* position of the violation, m; NaN if there is no one place */
    double by;           /* size of the violation, m; NaN if there is no measure */
    const char *partner; /* the name of the partner's collider, or NULL if none was made */
} dn_check_result;

enum {
    DN_REST_TILTS = 16
};

typedef struct dn_requirement {
    const dn_interaction *interaction;
    const char *place; /* in the task, for messages */
    dn_interaction_def def;
    dn_zone_def *zone;        /* NULL if it has none */
    dn_zone_def *touchable;   /* the required part of a grasp's zone, if that is not all */
    dn_zone_def *surface;     /* the triangles in the plane of a `rest`, which have its tolerance inward */
    dn_rounded_hulls fingers; /* a grasp's capsules; `solids` has the required ones */
    dn_rounded_hulls solids;  /* what no hull may enter: fingers, or a shape's swept volume */
    dn_swept_shape swept_shape, blocked;
    vec3 start, end; /* ends of the travel of `insert`, or of the fall of `contain` to its floor */
    bool has_floor;
    dn_check_result mesh_result;
} dn_requirement;

static inline const dn_zone_def *dn_required_zone(const dn_requirement *requirement)
{
    return requirement->touchable ? requirement->touchable : requirement->zone;
}

/* What requirements are compiled against. */
typedef struct dn_task_scene {
    const dn_space *space;
    int triangle_count; /* the visual mesh's; the space's later triangles were added */
    double tolerance;   /* outside the zones, m */
    dn_constraints *constraints;
} dn_task_scene;

/* Each sets `mesh_result`, and all but the first add constraints unless the mesh is at fault. */
void dn_compile_grasp(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement);
void dn_compile_insert(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement);
void dn_compile_contain(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement);
void dn_compile_rest(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement);

/* Keeps room for the required fingers, and for the others that no outer hull blocks. */
void dn_keep_out_of_fingers(dn_context *context, const dn_task_scene *scene,
                            const dn_requirement *requirement);

/* Direction 0 is the plane's own, and the others those of the object tipped a little. */
vec3 dn_rest_direction(const dn_requirement *requirement, int index);

/* Returns the widest clearance with which the `blocks` shape gets through, from starts within the play. It is
 * not positive if the shape is always stopped. */
double dn_blocked_clearance(dn_context *context, const dn_requirement *requirement, dn_frame frame,
                            const dn_bvh *bvh);

/* `at` and `by` are in the frame. The message is "`what` by 1 mm at (x, y, z) mm". */
dn_check_result dn_check_failure(dn_context *context, dn_frame frame, const char *what, double by, vec3 at);

dn_zone_def *dn_triangle_zone(dn_context *context, const dn_indices *triangles, double tolerance,
                              double inward);

#endif
