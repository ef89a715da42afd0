/* Lists the openings and hollows of a mesh that its collider closes. */
#ifndef DN_COLLIDERS_TASK_CLOSED_H
#define DN_COLLIDERS_TASK_CLOSED_H

#include "colliders/task/check.h"

typedef struct dn_closed {
    vec3 at;      /* m */
    double width; /* m */
    const char *why;
} dn_closed;

typedef DN_LIST(dn_closed) dn_closed_list;

/* The widest comes first. */
dn_closed_list dn_find_closed(dn_context *context, const dn_compiled_task *compiled,
                              const dn_collider *collider, const dn_task_result *checked);

#endif
