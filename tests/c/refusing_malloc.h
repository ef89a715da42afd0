/* Takes the place of malloc in the whole process, so it reaches Jansson, stb, zlib and the C library too.
 *
 * At each chosen allocation the process forks. The child, in a copy of the working folder, is refused it,
 * and the parent goes on. So a sweep costs one run, and one unwinding for each allocation. It needs glibc. */
#ifndef TESTS_REFUSING_MALLOC_H
#define TESTS_REFUSING_MALLOC_H

#include <dunnage/base.h>

typedef struct sweep {
    dn_status (*call)(const void *argument, dn_error *error); /* on one thread; destroys what it makes */
    const void *argument;
    bool spares_libraries; /* refuses only Dunnage's own allocations, and lets a library get over one */
} sweep;

/* Whether DUNNAGE_EVERY_FAULT is set. Without it, a seeded sample is refused. */
bool sweeps_everything(void);

/* Asserts that each refusal is reported as one, or else changes nothing, that no block or descriptor is
 * left, and that the folder `out` is as it was or as the whole call leaves it. */
void assert_survives_refusals(const char *title, sweep what);

#endif
