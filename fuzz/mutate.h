#ifndef FUZZ_MUTATE_H
#define FUZZ_MUTATE_H

#include <stddef.h>
#include <stdint.h>

/* Changes one value of the JSON that follows any flags. Returns the new count of bytes, or 0 if it cannot. */
size_t fuzz_mutate_json(uint8_t *bytes, size_t count, size_t room, unsigned seed);

#endif
