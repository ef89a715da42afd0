/* Runs a scene to its end, in one world or many, and finds its grasps' margins. In libdunnage-tools. */
#ifndef DUNNAGE_SCENE_RUN_H
#define DUNNAGE_SCENE_RUN_H

#include <dunnage/job.h>
#include <dunnage/world.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_scene_run_def {
    size_t size;
    const char *const *changes; /* each PATH=VALUE, or PATH=LOW..HIGH to spread it over the worlds */
    size_t change_count;
    int worlds;        /* default 1 */
    double frames;     /* the rate of the first world's OBJ frames, Hz; default 0: none */
    double trajectory; /* the rate of trajectory.csv, Hz; default 0: none */
    bool fastest;      /* search closely for the fastest speed at which the grasps hold */
    bool no_margin;    /* do not try the trajectories at other speeds */
} dn_scene_run_def;

/* How much faster the grippers' trajectories could be played. */
typedef struct dn_margin_info {
    size_t size;
    bool holds;                    /* at the scene's own speed */
    double margin;                 /* the factor on accelerations up to which it holds; 0 if it never does */
    double margin_without_sliding; /* NaN if it always slides */
    double fastest_speed;          /* the `speed` of the fastest trajectory there; NaN if it never holds */
    double fastest_duration;       /* s */
} dn_margin_info;

DN_API void dn_scene_run_def_init(dn_scene_run_def *def, size_t size);

/* `dunnage run`. `json` and `def` may be NULL. The job passes unless a world becomes INVALID. */
DN_API dn_status dn_scene_run(const char *path, const char *json, const dn_scene_run_def *def,
                              const dn_output_def *output, const dn_run_def *run, dn_job **job,
                              dn_error *error);

/* Each gives a world's state at its end. Objects go by their names. */
DN_API bool dn_job_get_health(const dn_job *job, size_t world, dn_health *health);
DN_API bool dn_job_get_grasp(const dn_job *job, size_t world, const char *gripper, const char *object,
                             dn_grasp_state *grasp);
DN_API bool dn_job_get_film(const dn_job *job, size_t world, const char *film, dn_film_state *state);

/* Returns false if no gripper followed a trajectory, or under `no_margin`. */
DN_API bool dn_job_get_margin(const dn_job *job, size_t world, dn_margin_info *info);

#ifdef __cplusplus
}
#endif

#endif
