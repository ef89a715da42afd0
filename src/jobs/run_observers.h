/* What a run gathers from a world as it steps. */
#ifndef DN_JOBS_RUN_OBSERVERS_H
#define DN_JOBS_RUN_OBSERVERS_H

#include "formats/output/output.h"
#include "formats/scene/file.h"
#include "report/run_result.h"

typedef struct dn_observed_step {
    const dn_scene_world *live;
    size_t number;  /* from 1; 0 before the first */
    double seconds; /* that it took */
    bool is_valid;  /* otherwise the world is frozen, and this step is its last */
} dn_observed_step;

typedef struct dn_observer {
    void (*see)(dn_context *context, dn_observed_step step, void *state);
    void *state;
} dn_observer;

/* Tallies each film's peaks, and its last force on each object, into `world`. */
dn_observer dn_film_observer(dn_context *context, const dn_run_result *run, dn_world_result *world);

/* Writes trace.csv. */
dn_observer dn_trace_observer(dn_context *context, dn_output *output);

/* Records the run's movie and history, for its page. */
dn_observer dn_page_observer(dn_run_result *run);

/* Counts the frames at `rate`, Hz, up to the run's `frame_count`, and writes them unless `output` is NULL. */
dn_observer dn_frame_observer(dn_context *context, dn_run_result *run, double rate, dn_output *output);

#endif
