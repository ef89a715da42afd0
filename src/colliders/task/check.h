/* Checks a task's requirements on a set of convex hulls, whatever made them. */
#ifndef DN_COLLIDERS_TASK_CHECK_H
#define DN_COLLIDERS_TASK_CHECK_H

#include "colliders/task/compile.h"

typedef struct dn_task_result {
    dn_grade grade;           /* against the tolerances, with each outer hull taken as solid */
    dn_grade whole_grade;     /* against the visual mesh alone; its errors are only measured */
    dn_check_result *results; /* one per interaction */
    bool has_outer_hulls;
    bool excess_is_required, missing_is_required; /* otherwise the error is only measured */
    bool passed;
} dn_task_result;

/* `stated` has the task's own settings. Its default tolerance binds only if `enforces_default`. */
dn_task_result dn_check_requirements(dn_context *context, const dn_compiled_task *compiled,
                                     const dn_collider *collider, const dn_collide_def *stated,
                                     bool enforces_default);

#endif
