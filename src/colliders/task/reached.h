/* The free space that a task's interactions reach, which may not be filled. */
#ifndef DN_COLLIDERS_TASK_REACHED_H
#define DN_COLLIDERS_TASK_REACHED_H

#include "colliders/task/requirement.h"

/* Lists the shapes' ways, the fingers, and small balls over each `region`. */
dn_rounded_hulls dn_list_reached(dn_context *context, const dn_task_scene *scene,
                                 const dn_requirement *requirements, int count);

#endif
