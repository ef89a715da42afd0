/* The frame of one library call: its memory, its threads and its way out.
 *
 * Allocation never returns NULL. A failure or a cancellation unwinds to dn_run, which releases
 * whatever the call still holds, so code in between needs no clean-up paths. It must therefore hold
 * nothing else (a file, a lock, plain malloc) across a call that takes a context. */
#ifndef DN_CORE_BASE_CONTEXT_H
#define DN_CORE_BASE_CONTEXT_H

#include "core/base/error.h"

typedef struct dn_context dn_context;

dn_status dn_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument), void *argument,
                 dn_error *error);

/* Returns false if `body` fails, so that the caller can let go of what it holds. dn_poll then unwinds. */
bool dn_try(const dn_context *context, void (*body)(dn_context *context, void *argument), void *argument);

_Noreturn void dn_fail(dn_context *context, dn_status status, const char *format, ...) DN_PRINTF(3);

/* Passes on the failure of a call that filled `error`. */
void dn_require(dn_context *context, dn_status status, const dn_error *error);

/* Blocks are zeroed and aligned to 32 bytes. Resizing keeps the contents and zeroes the rest. */
void *dn_allocate(dn_context *context, size_t count, size_t item_size);
void *dn_resize(dn_context *context, void *block, size_t count, size_t item_size);
void *dn_duplicate(dn_context *context, const void *items, size_t count, size_t item_size);
void dn_release(dn_context *context, void *block);

/* Makes a block outlive the call. Cannot fail, so do it last, when nothing else can. */
void dn_keep(dn_context *context, void *block);
void dn_release_kept(void *block);

/* Does the same for all of the call's blocks, which `owner` releases when it is cleared. */
struct dn_heap;
void dn_keep_all(dn_context *context, struct dn_heap *owner);

#define DN_NEW(context, type, count) ((type *)dn_allocate(context, (size_t)(count), sizeof(type)))

/* A growing array. Zero is an empty one. */
#define DN_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        int count, capacity;                                                                                 \
    }

void *dn_list_grow(dn_context *context, void *items, int *capacity, size_t wanted, size_t item_size);

#define DN_RESERVE(context, list, wanted)                                                                    \
    ((size_t)(wanted) > (size_t)(list).capacity                                                              \
         ? (void)((list).items = dn_list_grow(context, (list).items, &(list).capacity, (size_t)(wanted),     \
                                              sizeof *(list).items))                                         \
         : (void)0)

/* The value must not read the list's count. */
#define DN_PUSH(context, list, ...)                                                                          \
    (DN_RESERVE(context, list, (list).count + 1), (void)((list).items[(list).count++] = (__VA_ARGS__)))

/* Runs task(0) to task(count - 1) in any order. Each task must use the context that it is given.
 * Inside a task, a nested loop runs on that task's thread. */
typedef void (*dn_task_fn)(dn_context *context, int index, void *argument);
void dn_parallel_for(dn_context *context, int count, dn_task_fn task, void *argument);

/* These index scratch memory that a thread reuses. Results must not depend on either. */
int dn_worker_index(const dn_context *context);
int dn_worker_count(const dn_context *context);

/* Reports progress, and unwinds if the caller cancels. Loops poll for that between tasks as well. */
void dn_progress(dn_context *context, const char *stage, double fraction);
void dn_poll(dn_context *context);

/* Makes the def for a call inside another, on any of its threads. It has no threads or progress, but stops
 * with it. `outer` may be NULL. */
dn_run_def dn_inner_run(const dn_run_def *outer);
const dn_run_def *dn_run_of(const dn_context *context);

static inline bool dn_is_stopped(const dn_run_def *run)
{
    return run->stop && __atomic_load_n(run->stop, __ATOMIC_RELAXED) != 0;
}

#endif
