#include "core/base/context.h"

#include "core/base/heap.h"
#include "core/base/sized.h"
#include "core/base/threads.h"

#include <limits.h>
#include <setjmp.h>

enum {
    BYTES_A_POLL = 1 << 24 /* fresh pages are slow to touch */
};

/* What all threads of one call share. */
typedef struct shared_state {
    dn_run_def run;
    dn_heap heap;
    dn_thread_pool workers;
    bool workers_started;
    const char *stage;
    double fraction;
    atomic_int status;
    dn_error error;
} shared_state;

struct dn_context {
    shared_state *shared;
    int worker;
    bool in_task;
    jmp_buf escape;
};

typedef struct task_loop {
    shared_state *shared;
    dn_task_fn task;
    void *argument;
    int count;
    atomic_int next;
} task_loop;

void dn_run_def_init(dn_run_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_run_def){.size = sizeof *def, .threads = 1});
}

dn_run_def dn_inner_run(const dn_run_def *outer)
{
    dn_run_def given = {.size = sizeof given};
    dn_sized_copy(&given, outer);
    return (dn_run_def){.size = sizeof given, .threads = 1, .stop = given.stop};
}

const dn_run_def *dn_run_of(const dn_context *context)
{
    return &context->shared->run;
}

static void run_guarded(dn_context *context, void (*body)(dn_context *, void *), void *argument)
{
    if (setjmp(context->escape) == 0)
        body(context, argument);
}

bool dn_try(const dn_context *context, void (*body)(dn_context *context, void *argument), void *argument)
{
    dn_context inner = *context;
    run_guarded(&inner, body, argument);
    return context->shared->status == DN_OK;
}

dn_status dn_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument), void *argument,
                 dn_error *error)
{
    shared_state shared = {.stage = ""};
    dn_run_def_init(&shared.run, sizeof shared.run);
    if (run && run->size <= sizeof run->size)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the run's def is not set up; fill it with dn_run_def_init");
    dn_sized_copy(&shared.run, run);
    if (shared.run.threads < 0)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "threads is %d; give 1 or more, or 0 for one a processor", shared.run.threads);
    if (shared.run.threads == 0)
        shared.run.threads = dn_processor_count();
    if (shared.run.threads > DN_MAX_THREADS)
        shared.run.threads = DN_MAX_THREADS;
    dn_heap_init(&shared.heap, shared.run.allocator);

    run_guarded(&(dn_context){.shared = &shared}, body, argument);

    if (shared.workers_started)
        dn_thread_pool_stop(&shared.workers);
    dn_heap_clear(&shared.heap);
    if (shared.status != DN_OK && error)
        *error = shared.error;
    return (dn_status)shared.status;
}

void dn_fail(dn_context *context, dn_status status, const char *format, ...)
{
    int none = DN_OK;
    if (atomic_compare_exchange_strong(&context->shared->status, &none, (int)status)) {
        va_list arguments;
        va_start(arguments, format);
        dn_error_set_list(&context->shared->error, status, format, arguments);
        va_end(arguments);
    }
    longjmp(context->escape, 1);
}

void dn_require(dn_context *context, dn_status status, const dn_error *error)
{
    if (status != DN_OK)
        dn_fail(context, status, "%s", error->message);
}

/* A new block that starts with `filled` bytes of `contents`. */
static void *new_block(dn_context *context, size_t count, size_t item_size, const void *contents,
                       size_t filled)
{
    size_t bytes = item_size != 0 && count > SIZE_MAX / item_size ? SIZE_MAX : count * item_size;
    char *block = dn_heap_allocate(&context->shared->heap, bytes);
    if (!block)
        dn_fail(
            context, DN_OUT_OF_MEMORY,
            "out of memory: no room for %zu more bytes; allow more, or use fewer threads or a smaller input",
            bytes);
    if (filled > bytes)
        filled = bytes;
    if (filled > 0)
        memcpy(block, contents, filled);
    for (; bytes - filled > BYTES_A_POLL; filled += BYTES_A_POLL) {
        memset(block + filled, 0, BYTES_A_POLL);
        dn_poll(context);
    }
    memset(block + filled, 0, bytes - filled);
    return block;
}

void *dn_allocate(dn_context *context, size_t count, size_t item_size)
{
    return new_block(context, count, item_size, NULL, 0);
}

void *dn_duplicate(dn_context *context, const void *items, size_t count, size_t item_size)
{
    return new_block(context, count, item_size, items, SIZE_MAX);
}

void *dn_resize(dn_context *context, void *block, size_t count, size_t item_size)
{
    void *resized = new_block(context, count, item_size, block, block ? dn_heap_block_size(block) : 0);
    dn_release(context, block);
    return resized;
}

void dn_release(dn_context *context, void *block)
{
    if (block)
        dn_heap_release(&context->shared->heap, block);
}

void dn_keep(dn_context *context, void *block)
{
    if (block)
        dn_heap_detach(&context->shared->heap, block);
}

void dn_keep_all(dn_context *context, dn_heap *owner)
{
    dn_heap_move(owner, &context->shared->heap);
}

void dn_release_kept(void *block)
{
    if (block)
        dn_heap_release_detached(block);
}

void *dn_list_grow(dn_context *context, void *items, int *capacity, size_t wanted, size_t item_size)
{
    if (wanted > INT_MAX / 2)
        dn_fail(context, DN_LIMIT_EXCEEDED, "the input is too large: a list would hold %zu items", wanted);
    size_t grown = *capacity == 0 ? 8 : 2 * (size_t)*capacity;
    if (grown < wanted)
        grown = wanted;
    items = dn_resize(context, items, grown, item_size);
    *capacity = (int)grown;
    return items;
}

static void take_tasks(dn_context *context, void *argument)
{
    task_loop *loop = argument;
    for (int index = loop->next++; index < loop->count; index = loop->next++) {
        dn_poll(context);
        loop->task(context, index, loop->argument);
    }
}

static void join_loop(int member, void *argument)
{
    task_loop *loop = argument;
    run_guarded(&(dn_context){.shared = loop->shared, .worker = member, .in_task = true}, take_tasks, loop);
}

void dn_parallel_for(dn_context *context, int count, dn_task_fn task, void *argument)
{
    shared_state *shared = context->shared;
    task_loop loop = {shared, task, argument, count, 0};
    if (context->in_task || shared->run.threads == 1 || count < 2) {
        take_tasks(context, &loop);
        return;
    }
    if (!shared->workers_started)
        dn_thread_pool_start(&shared->workers, shared->run.threads);
    shared->workers_started = true;
    dn_thread_pool_run(&shared->workers, join_loop, &loop);
    dn_poll(context);
}

int dn_worker_index(const dn_context *context)
{
    return context->worker;
}

int dn_worker_count(const dn_context *context)
{
    return context->shared->run.threads;
}

void dn_progress(dn_context *context, const char *stage, double fraction)
{
    if (context->worker == 0) {
        context->shared->stage = stage;
        context->shared->fraction = fraction;
    }
    dn_poll(context);
}

void dn_poll(dn_context *context)
{
    const shared_state *shared = context->shared;
    if (shared->status != DN_OK)
        longjmp(context->escape, 1);
    if (dn_is_stopped(&shared->run))
        dn_fail(context, DN_CANCELLED, "cancelled");
    if (context->worker == 0 && shared->run.progress &&
        !shared->run.progress(shared->stage, shared->fraction, shared->run.progress_user))
        dn_fail(context, DN_CANCELLED, "cancelled");
}
