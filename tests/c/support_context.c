#include "support_context.h"

#include "support_check.h"

static void call_body(dn_context *context, void *argument)
{
    const context_test *test = argument;
    test->body(context);
}

void run_context_test(void **state)
{
    dn_error error;
    if (dn_run(NULL, call_body, *state, &error) != DN_OK)
        fail_msg("%s", error.message);
}
