/* Defaults and validation of the convex decomposition's parameters. */
#ifndef DN_COLLIDERS_VERIFY_PARAMETERS_H
#define DN_COLLIDERS_VERIFY_PARAMETERS_H

#include <dunnage/collider.h>

#include "core/base/parameter.h"

enum {
    DN_USUAL_VERTICES = 32
};

dn_table dn_collide_table(void);

/* `def` has this version's size; its zones may be older. Triangle indices are checked later, against the
 * mesh. */
dn_status dn_collide_def_validate(const dn_collide_def *def, dn_error *error);

/* Fills `ours` from the caller's def, which may be NULL or older, and validates it. */
dn_status dn_collide_def_adopt(dn_collide_def *ours, const dn_collide_def *theirs, dn_error *error);

#endif
