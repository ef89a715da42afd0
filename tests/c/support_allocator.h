/* An allocator that counts its blocks, and can refuse one. */
#ifndef TESTS_SUPPORT_ALLOCATOR_H
#define TESTS_SUPPORT_ALLOCATOR_H

#include <dunnage/base.h>

typedef struct counting_allocator {
    dn_allocator allocator;
    dn_run_def run; /* uses `allocator` */
    long requests;
    long live_blocks;
    long refused_request; /* counted from 0; -1 for none */
} counting_allocator;

void counting_allocator_init(counting_allocator *counter, long refused_request);

/* Refuses each allocation of `call` in turn, and asserts that it reports that and leaks nothing.
 * `call` destroys whatever it makes. */
void assert_survives_allocation_failures(dn_status (*call)(const dn_run_def *run, void *argument),
                                         void *argument);

#endif
