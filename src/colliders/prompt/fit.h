/* Sizes and places the thing that a prompt sends into an opening. */
#ifndef DN_COLLIDERS_PROMPT_FIT_H
#define DN_COLLIDERS_PROMPT_FIT_H

#include "colliders/prompt/intents.h"
#include "colliders/task/plan.h"

/* Returns the smallest width of the intent's partner in metres, or 0 if the prompt states no size. */
double dn_stated_width(const dn_intent *intent);

/* Adds a `contain` for a container, or else an `insert`; `lead` starts its `why`. A stated size stays as it
 * is, and a guess shrinks to fit. Returns false, and adds nothing, if no guess fits. */
bool dn_plan_entry(dn_context *context, dn_subject *subject, const dn_intent *intent, const dn_part *part,
                   const char *lead, dn_plan *plan);

#endif
