#include "task/prompt.h"

void dn_plan_from_prompt(dn_context *context, dn_subject *subject, const char *prompt,
                         const char *object_name, dn_plan *plan)
{
    (void)subject, (void)prompt, (void)object_name, (void)plan;
    dn_fail(context, DN_INVALID_INPUT, "this build cannot read prompts; give a task file");
}
