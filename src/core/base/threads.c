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

static bool has_news(dn_thread_pool *team, int finished_round)
{
    int round = team->round;
    return team->stopping || (round != finished_round && round % 2 != 0);
}

static void await_news(dn_thread_pool *team, int finished_round)
{
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (has_news(team, finished_round))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&team->mutex);
    while (!has_news(team, finished_round))
        pthread_cond_wait(&team->changed, &team->mutex);
    pthread_mutex_unlock(&team->mutex);
}

static void *serve(void *argument)
{
    dn_thread_pool *team = argument;
    int member = ++team->members_named;
    for (int round = 0;;) {
        await_news(team, round);
        if (team->stopping)
            return NULL;
        team->busy++;
        round = team->round;
        if (round % 2 != 0)
            team->work(member, team->argument);
        team->busy--;
    }
}

static void announce(dn_thread_pool *team)
{
    pthread_mutex_lock(&team->mutex);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->mutex);
}

void dn_thread_pool_start(dn_thread_pool *team, int size)
{
    *team = (dn_thread_pool){.size = 1};
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->changed, NULL);
    pthread_attr_t settings;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, STACK_BYTES);
    while (team->size < size && team->size < DN_MAX_THREADS &&
           pthread_create(&team->threads[team->size], &settings, serve, team) == 0)
        team->size++;
    pthread_attr_destroy(&settings);
}

void dn_thread_pool_run(dn_thread_pool *team, void (*work)(int member, void *argument), void *argument)
{
    team->work = work;
    team->argument = argument;
    team->round++;
    announce(team);
    work(0, argument);
    team->round++;
    while (team->busy > 0)
        sched_yield();
}

void dn_thread_pool_stop(dn_thread_pool *team)
{
    team->stopping = true;
    announce(team);
    for (int i = 1; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->mutex);
}
