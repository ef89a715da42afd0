/* Lazy evaluation of a subject's parts and free space. */
#include "colliders/task/subject.h"

#include "colliders/decompose/collider.h"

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
    if (!subject->space)
        subject->space = dn_decomposition_space(context, subject->mesh);
    return subject->space;
}
