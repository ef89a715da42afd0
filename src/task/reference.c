#include "task/reference.h"

void dn_plan_from_image(dn_context *context, dn_subject *subject, const dn_image *image, const char *name,
                        dn_plan *plan)
{
    (void)subject, (void)image, (void)name, (void)plan;
    dn_fail(context, DN_INVALID_INPUT, "this build cannot read images; give a task file");
}
