/* Makes an insertion hold between two colliders: the object's, and that of the partner mesh that goes into
 * it. The object's hulls keep clear of the partner's mesh, and the partner's hulls then keep clear of those.
 */
#ifndef DN_COLLIDERS_TASK_PAIR_H
#define DN_COLLIDERS_TASK_PAIR_H

#include "colliders/task/check.h"

/* A partner mesh, with all the insertions of it. */
typedef struct dn_partner {
    const char *name;      /* "partner", "partner_2" and so on */
    dn_indices insertions; /* in the object's task */
    dn_task task;          /* the same insertions, with the object's hulls moving and the partner still */
    dn_subject subject;
    const dn_collider *collider;
    dn_task_result checked;
} dn_partner;

typedef DN_LIST(dn_partner) dn_partners;

/* Returns the task's decomposition. If the partner is the mesh itself, this is finer where the two copies
 * come near, so that one collider can serve for both. */
dn_decomposition *dn_nesting_decomposition(dn_context *context, const dn_compiled_task *compiled);

/* Makes a collider for the partner of each insertion that `checked` has passed, and fails that insertion if
 * the two colliders meet. All lives in the context. */
dn_partners dn_decompose_partners(dn_context *context, const dn_task *task, const dn_compiled_task *compiled,
                                  const dn_collider *collider, dn_task_result *checked);

#endif
