/* Lazy evaluation of a subject's parts and free space. */
#include "colliders/task/subject.h"

#include "colliders/decompose/collider.h"
#include "core/geometry/mesh_caps.h"
#include "core/geometry/mesh_repair.h"

const dn_parts *dn_subject_parts(dn_context *context, dn_subject *subject)
{
    if (!subject->parts) {
        dn_parts parts = dn_find_parts(context, subject->mesh);
        subject->parts = dn_duplicate(context, &parts, 1, sizeof parts);
    }
    return subject->parts;
}

dn_space *dn_subject_space(dn_context *context, dn_subject *subject)
{
    if (!subject->space && subject->is_planning) {
        subject->space = DN_NEW(context, dn_space, 1);
        dn_space_build(context, subject->space, dn_mesh_repaired(context, subject->mesh),
                       dn_frame_of(subject->mesh->box));
    }
    if (!subject->space)
        subject->space = dn_decomposition_space(context, subject->mesh);
    return subject->space;
}

void dn_subject_settle(dn_context *context, dn_subject *subject)
{
    subject->is_planning = false;
    if (subject->space && dn_mesh_capped(context, subject->space->mesh) != subject->space->mesh) {
        dn_space_release(context, subject->space);
        subject->space = NULL;
    }
}
