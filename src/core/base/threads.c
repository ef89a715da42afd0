#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "core/base/threads.h"

#include <sched.h>
#include <unistd.h>

/* Waking a sleeping thread costs about as much as a round of the hull search, so yield for a while first. */
enum {
    YIELDS_BEFORE_SLEEP = 1000
};

/* The default follows `ulimit -s`, and each thread's stack counts against a cap on memory. */
#define STACK_BYTES ((size_t)2 << 20)

int dn_processor_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

static bool has_news(dn_thread_pool *pool, int finished_round)
{
    int round = pool->round;
    return pool->stopping || (round != finished_round && round % 2 != 0);
}

static void await_news(dn_thread_pool *pool, int finished_round)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (has_news(pool, finished_round))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->mutex);
    while (!has_news(pool, finished_round))
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

static void *serve(void *argument)
{
    dn_thread_pool *pool = argument;
    int member = ++pool->members_named;
    for (int round = 0;;) {
        await_news(pool, round);
        if (pool->stopping)
            return NULL;
        pool->busy++;
        round = pool->round;
        if (round % 2 != 0)
            pool->work(member, pool->argument);
        pool->busy--;
    }
}

static void announce(dn_thread_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
}

void dn_thread_pool_start(dn_thread_pool *pool, int size)
{
    *pool = (dn_thread_pool){.size = 1};
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pthread_attr_t settings;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, STACK_BYTES);
    while (pool->size < size && pool->size < DN_MAX_THREADS &&
           pthread_create(&pool->threads[pool->size], &settings, serve, pool) == 0)
        pool->size++;
    pthread_attr_destroy(&settings);
}

void dn_thread_pool_run(dn_thread_pool *pool, void (*work)(int member, void *argument), void *argument)
{
    pool->work = work;
    pool->argument = argument;
    pool->round++;
    announce(pool);
    work(0, argument);
    pool->round++;
    while (pool->busy > 0)
        sched_yield();
}

void dn_thread_pool_stop(dn_thread_pool *pool)
{
    pool->stopping = true;
    announce(pool);
    for (int i = 1; i < pool->size; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
}
