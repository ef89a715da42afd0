/* The worlds of a run, and its simulation loop. Each thread takes one world at a time from its start to its
 * end, so memory does not grow with the count of worlds. */
#ifndef DN_JOBS_RUN_WORLDS_H
#define DN_JOBS_RUN_WORLDS_H

#include <dunnage/scene_run.h>

#include "core/base/threads.h"
#include "jobs/scene_job.h"
#include "report/run_result.h"

/* A change whose value goes evenly from `low` in the first world to `high` in the last. */
typedef struct dn_spread {
    int change;       /* its index */
    double low, high; /* SI */
    const char *low_text, *high_text;
} dn_spread;

typedef struct dn_run_job {
    /* What outlives a failure, for dn_scene_run to release. */
    dn_scene_job scene;
    dn_scene_world live[DN_MAX_THREADS]; /* the world that each thread is stepping */
    dn_world *trials[DN_MAX_THREADS];    /* likewise, at another speed */

    const dn_scene_run_def *def;
    DN_LIST(dn_spread) spreads;
    bool has_trajectory;
    dn_run_result *result;
} dn_run_job;

/* Returns one change a set, with this world's values of the spreads. */
dn_scene_change *dn_run_changes(dn_context *context, const dn_run_job *self, int world);

/* Creates one of the run's worlds in this thread's place in `live`. */
dn_scene_world *dn_run_create_world(dn_context *context, dn_run_job *self, int world);
void dn_run_destroy_world(dn_scene_world *live);

/* Steps every world to its end, and records the first. */
void dn_run_worlds(dn_context *context, dn_run_job *self);

#endif
