/* Status, errors, memory and progress: what every other header builds on.
 *
 * A struct whose first field is `size` may gain fields at its end, and an enum may gain values; other structs
 * never change. Fill a def with its init function, as in dn_run_def_init(&def, sizeof def). For a struct that
 * the library fills, set `size` first: no more than that many bytes are written. */
#ifndef DUNNAGE_BASE_H
#define DUNNAGE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define DN_API __attribute__((visibility("default")))
#else
#define DN_API
#endif

typedef enum dn_status {
    DN_OK = 0,
    DN_INVALID_INPUT = 1,
    DN_OUT_OF_MEMORY = 2,
    DN_CANCELLED = 3,
    DN_LIMIT_EXCEEDED = 4,
    DN_IO_ERROR = 5,
    DN_INTERNAL_ERROR = 6,
    DN_DEVICE_ERROR = 7 /* there is no usable GPU, or it failed */
} dn_status;

/* Filled by a call that fails. Every `error` argument may be NULL. */
typedef struct dn_error {
    dn_status status;
    char message[1020]; /* UTF-8: what is wrong, where, and the remedy */
} dn_error;

/* Both functions may be called from any thread, but never from two at once by one library call. */
typedef struct dn_allocator {
    void *(*allocate)(size_t bytes, void *user); /* aligned as malloc aligns; NULL on failure */
    void (*release)(void *block, void *user);
    void *user;
} dn_allocator;

/* Called on the calling thread with `fraction` from 0 to 1. Return false to cancel. */
typedef bool (*dn_progress_fn)(const char *stage, double fraction, void *user);

/* How a call runs. Nothing here changes its result. A NULL `run` argument means the defaults. */
typedef struct dn_run_def {
    size_t size;
    int threads;                   /* default 1; 0 for one a processor */
    const dn_allocator *allocator; /* default NULL: malloc and free */
    dn_progress_fn progress;       /* default NULL */
    void *progress_user;
    const int *stop; /* default NULL; another thread or a signal handler cancels by setting it to non-zero */
} dn_run_def;

DN_API void dn_run_def_init(dn_run_def *def, size_t size);

/* "major.minor.patch" of the library that is loaded. */
DN_API const char *dn_version(void);

#ifdef __cplusplus
}
#endif

#endif
