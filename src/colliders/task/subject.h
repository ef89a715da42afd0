/* The mesh that a task is about. Its parts and free space are computed on first use, and cached. */
#ifndef DN_COLLIDERS_TASK_SUBJECT_H
#define DN_COLLIDERS_TASK_SUBJECT_H

#include "colliders/parts/parts.h"
#include "core/geometry/free_space.h"

typedef struct dn_subject {
    const dn_mesh *mesh;
    dn_parts *parts;
    dn_space *space;
    bool is_planning; /* a prompt may yet reach into what looks like a hidden face, so none is capped */
} dn_subject;

const dn_parts *dn_subject_parts(dn_context *context, dn_subject *subject);

/* Its mesh may have more triangles, after the subject's own. */
dn_space *dn_subject_space(dn_context *context, dn_subject *subject);

/* Ends the planning, and drops a space that lacks caps. */
void dn_subject_settle(dn_context *context, dn_subject *subject);

#endif
