/* The results of a run. */
#ifndef DN_REPORT_RUN_RESULT_H
#define DN_REPORT_RUN_RESULT_H

#include "report/history.h"
#include "report/movie.h"
#include "study/margin/speed_limit.h"

#include <math.h>

typedef struct dn_grasp_result {
    int gripper, object;
    dn_grasp_state state;
} dn_grasp_result;

typedef struct dn_contacted_object {
    double force[3]; /* of the film on it in the last step, N */
    double until;    /* the end of the last step with a force, s; 0 if there was none */
} dn_contacted_object;

/* Over the steps that did not fail. */
typedef struct dn_film_summary {
    double peak_stretch, peak_depth;
    double steps, iterations, max_iterations;
    double peak_roller_load, peak_peel_force;
    dn_film_state last;
    dn_contacted_object *touched; /* one for each of the world's objects */
} dn_film_summary;

typedef struct dn_world_result {
    double *values; /* one for each of the paths that are spread */
    double time;    /* that it reached, s */
    double step;    /* s */
    dn_health health;
    dn_grasp_result *grasps;
    int grasp_count;
    dn_film_summary *films;
    dn_played_span played;
    dn_speed_limit limit;
} dn_world_result;

typedef struct dn_run_result {
    const char *path; /* of the scene */
    dn_texts sets;
    dn_texts spread_paths;    /* whose values differ between the worlds */
    dn_object_state *objects; /* for their names and kinds, which all worlds share */
    int first_film, film_count;
    dn_texts warnings;
    dn_world_result *worlds;
    int world_count;
    size_t frame_count;
    bool has_trajectory_file;
    dn_movie *movie; /* of the first world, if a page is wanted, as is the history */
    dn_history *history;
    uint64_t steps;
    double median_step, slow_step; /* the 50th and 99th percentiles, s */
    double cpu_seconds, wall_seconds;
} dn_run_result;

/* Accelerations go as the square of the speed. */
static inline double dn_trial_margin(const dn_speed_trial *trial)
{
    return trial ? trial->factor * trial->factor : 0;
}

/* Several trajectories keep their ratio, and the speed that is reported is the fastest one's. */
static inline double dn_trial_speed(const dn_world_result *result, const dn_speed_trial *trial)
{
    return trial ? trial->factor * result->played.fastest : NAN;
}

static inline double dn_trial_duration(const dn_world_result *result, const dn_speed_trial *trial)
{
    return trial ? (result->played.end - result->played.start) / trial->factor : NAN;
}

#endif
