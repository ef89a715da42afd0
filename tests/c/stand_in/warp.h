/* A warp on the CPU. Its lanes take turns, each on a stack of its own.
 *
 * A lane sees what the others wrote only after they have all met at a primitive. So lanes that run the same
 * statement on the same memory do it once between them, as in lockstep, and a missing dn_warp_sync gives a
 * stale value. For that the compiler reports each store of the device's code, which is undone until they
 * meet. */
#ifndef TESTS_STAND_IN_WARP_H
#define TESTS_STAND_IN_WARP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_LANES = 32
};

typedef enum primitive {
    PRIMITIVE_SYNC,
    PRIMITIVE_READ,
    PRIMITIVE_VOTE,
    PRIMITIVE_EXIT
} primitive;

typedef void (*kernel_fn)(int block, void *const *arguments);

/* Returns NULL, or what the lanes did that a GPU would not survive. */
const char *warp_run(int lanes, kernel_fn kernel, int block, void *const *arguments);

extern int warp_lane;

/* Returns what each lane gave. */
__attribute__((convergent)) const double *warp_meet(primitive kind, double value);

/* driver.c */
bool is_device_memory(const void *start, size_t bytes);

#endif
