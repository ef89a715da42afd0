/* A place on or around a mesh, as a user names it. */
#ifndef DN_COLLIDERS_TASK_REGION_H
#define DN_COLLIDERS_TASK_REGION_H

#include <dunnage/task.h>

#include "colliders/task/subject.h"
#include "core/base/parameter.h"

/* Before a pattern, this selects the detected parts where the file has the same names. */
#define DN_FOUND_PREFIX "found:"

#define DN_REGION_KINDS (DN_REGION_SPHERE + 1)

typedef struct dn_region {
    dn_region_kind kind;
    const char *part;  /* a name in which * matches anything: the file's, or else a found part's */
    dn_settings shape; /* of dn_region_table */
} dn_region;

const char *dn_region_name(dn_region_kind kind);

/* The table of a part is empty. */
dn_table dn_region_table(dn_region_kind kind);

/* Returns a zone with default tolerances. If no part matches, the failure's message starts with `place`. */
dn_zone_def *dn_region_zone(dn_context *context, const dn_region *region, dn_subject *subject,
                            const char *place);

#endif
