/* CPU and wall clocks, for reports only: no result may depend on either. */
#ifndef DN_CORE_BASE_CLOCK_H
#define DN_CORE_BASE_CLOCK_H

#include <time.h>

static inline double dn_seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double dn_wall_seconds(void)
{
    return dn_seconds_on(CLOCK_MONOTONIC);
}

static inline double dn_cpu_seconds(void)
{
    return dn_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

#endif
