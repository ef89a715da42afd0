/* Runs a test inside a library call, which releases whatever the test allocates. */
#ifndef TESTS_SUPPORT_CONTEXT_H
#define TESTS_SUPPORT_CONTEXT_H

#include "core/base/context.h"

typedef struct context_test {
    void (*body)(dn_context *context);
} context_test;

void run_context_test(void **state);

#define context_unit_test(function)                                                                          \
    ((struct CMUnitTest){                                                                                    \
        .name = #function, .test_func = run_context_test, .initial_state = &(context_test){function}})

#endif
