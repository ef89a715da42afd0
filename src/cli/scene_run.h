/* The state and the results of `dunnage run`, which its files share. */
#ifndef DN_CLI_SCENE_RUN_H
#define DN_CLI_SCENE_RUN_H

#include "cli/console.h"
#include "core/base/threads.h"
#include "formats/scene/file.h"
#include "formats/text/json_out.h"
#include "formats/trace/file.h"
#include "report/history.h"
#include "report/movie.h"
#include "study/margin/speed_limit.h"

typedef struct run_options {
    int worlds;
    double frames, trajectory; /* Hz; 0 for none */
    bool fastest, no_margin;
} run_options;

/* A change whose value goes evenly from `low` in the first world to `high` in the last. */
typedef struct spread {
    int change;       /* its index */
    double low, high; /* SI */
    const char *low_text, *high_text;
} spread;

typedef struct grasp_result {
    int gripper, object;
    dn_grasp_state state;
} grasp_result;

typedef struct contacted_object {
    double force[3]; /* of the film on it in the last step, N */
    double until;    /* the end of the last step with a force, s; 0 if there was none */
} contacted_object;

/* Over the steps that did not fail. */
typedef struct film_result {
    double peak_stretch, peak_depth;
    double steps, iterations, max_iterations;
    double peak_roller_load, peak_peel_force;
    dn_film_state last;
    contacted_object *touched; /* one for each of the world's objects */
} film_result;

typedef struct world_result {
    double time; /* that it reached, s */
    double step; /* s */
    dn_health health;
    grasp_result *grasps;
    int grasp_count;
    film_result *films;
    dn_played_span played;
    dn_speed_limit limit;
} world_result;

typedef struct scene_run {
    const common_options *common;
    console *screen; /* that of `common` */
    run_options options;
    const dn_texts *sets;

    /* What outlives a failure, for run_scene to release. */
    dn_scene_file file;
    dn_output output;
    dn_scene_world live[DN_MAX_THREADS]; /* the world that each thread is stepping */
    dn_world *trials[DN_MAX_THREADS];    /* likewise, at another speed */

    dn_writer *trace;
    dn_movie *movie; /* of the first world, as is the history */
    dn_history *history;
    dn_run_def run;
    const char *title;
    dn_scene_change *changes; /* one a set */
    DN_LIST(spread) spreads;
    dn_object_state *objects; /* for their names and kinds, which all worlds share */
    int first_film, film_count;
    dn_texts warnings;
    size_t frame_count; /* planned, then written */
    world_result *results;
    uint64_t steps;
    double median_step, slow_step; /* the 50th and 99th percentiles, s */
    double cpu_seconds, wall_seconds;
    bool has_trajectory, has_invalid;
} scene_run;

#endif
