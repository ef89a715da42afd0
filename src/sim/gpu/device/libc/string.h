/* A device has no C library. The compiler inlines the first two functions, and drops the code that calls the
 * others. */
#ifndef DN_SIM_GPU_DEVICE_LIBC_STRING_H
#define DN_SIM_GPU_DEVICE_LIBC_STRING_H

#include <stddef.h>

#define memcpy __builtin_memcpy
#define memset __builtin_memset

int memcmp(const void *a, const void *b, size_t count);
int strcmp(const char *a, const char *b);

#endif
