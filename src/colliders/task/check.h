/* Checks a task's requirements on a set of convex hulls, whatever made them. */
#ifndef DN_COLLIDERS_TASK_CHECK_H
#define DN_COLLIDERS_TASK_CHECK_H

#include "colliders/task/compile.h"

typedef struct dn_task_result {
    dn_grade grade;           /* against the tolerances, with each outer hull taken as solid */
    dn_grade whole_grade;     /* against the visual mesh alone; its errors are only measured */
    dn_check_result *results; /* one per interaction */
} dn_task_result;

dn_task_result dn_task_check(dn_context *context, const dn_compiled_task *compiled,
                             const dn_collider *collider);

#endif
