/* Turns a task told in English into interactions, with no model and no network. */
#ifndef DN_COLLIDERS_PROMPT_PROMPT_H
#define DN_COLLIDERS_PROMPT_PROMPT_H

#include "colliders/task/plan.h"

/* Appends to the plan. `object_name` is a hint at what the object is called, such as its file's stem. A
 * prompt of no use adds a warning and no interaction. */
void dn_plan_from_prompt(dn_context *context, dn_subject *subject, const char *prompt,
                         const char *object_name, dn_plan *plan);

#endif
