#include "task/parts.h"

const char *dn_part_kind_name(dn_part_kind kind)
{
    static const char *const names[DN_PART_KINDS] = {"handle", "loop",    "container", "hole",
                                                     "slot",   "cluster", "face"};
    return names[kind];
}

dn_parts dn_find_parts(dn_context *context, const dn_mesh *mesh)
{
    (void)context, (void)mesh;
    return (dn_parts){0};
}
