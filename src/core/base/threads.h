/* A thread pool whose threads all run one function, and are cheap to wake many times a millisecond. */
#ifndef DN_CORE_BASE_THREADS_H
#define DN_CORE_BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    DN_MAX_THREADS = 64
};

typedef struct dn_thread_pool {
    pthread_t threads[DN_MAX_THREADS];
    int size; /* the caller included */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    void (*work)(int member, void *argument);
    void *argument;
    atomic_int members_named;
    atomic_int round; /* odd while members may join the work */
    atomic_int busy;
    atomic_bool stopping;
} dn_thread_pool;

int dn_processor_count(void);

/* The pool is smaller than asked if the system refuses a thread. */
void dn_thread_pool_start(dn_thread_pool *pool, int size);

/* The caller runs `work` as member 0. Others join if they wake before it returns. */
void dn_thread_pool_run(dn_thread_pool *pool, void (*work)(int member, void *argument), void *argument);
void dn_thread_pool_stop(dn_thread_pool *pool);

#endif
