#include "support_allocator.h"

#include "support_check.h"

#include <stdlib.h>

static void *counted_allocate(size_t bytes, void *user)
{
    counting_allocator *counter = user;
    if (counter->requests++ == counter->refused_request)
        return NULL;
    void *block = malloc(bytes);
    counter->live_blocks += block != NULL;
    return block;
}

static void counted_release(void *block, void *user)
{
    counting_allocator *counter = user;
    counter->live_blocks--;
    free(block);
}

void counting_allocator_init(counting_allocator *counter, long refused_request)
{
    *counter = (counting_allocator){.allocator = {counted_allocate, counted_release, counter},
                                    .refused_request = refused_request};
    dn_run_def_init(&counter->run, sizeof counter->run);
    counter->run.allocator = &counter->allocator;
}

void assert_survives_allocation_failures(dn_status (*call)(const dn_run_def *run, void *argument),
                                         void *argument)
{
    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    assert_int_equal(call(&counter.run, argument), DN_OK);
    assert_int_equal(counter.live_blocks, 0);
    long requests = counter.requests;
    assert_true(requests > 0);
    for (long refused = 0; refused < requests; refused++) {
        counting_allocator_init(&counter, refused);
        assert_int_equal(call(&counter.run, argument), DN_OUT_OF_MEMORY);
        assert_int_equal(counter.live_blocks, 0);
    }
}
