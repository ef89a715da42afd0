/* The rules of the pick-and-place environment, which docs/python.md describes, for many worlds at once.
 *
 * Each world has a step of 4 ms, a table at z = 0, and a carton and then a gripper as its last two objects.
 * Every array has an item for each world. */
#ifndef DUNNAGE_EPISODE_H
#define DUNNAGE_EPISODE_H

#include <dunnage/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DN_ACTION_SIZE 5
#define DN_OBSERVATION_SIZE 34

/* What the rules remember between actions. */
typedef struct dn_episode {
    double pose[4];     /* of the tool: x, y and z, m, and yaw, rad */
    double velocity[4]; /* of that pose */
    double change[4];   /* of the velocity in each step of the present action */
    double goal[2];     /* on the table, m */
    double distance;    /* from the tool to the top of the carton, and from there to the goal, m */
    bool has_ended;
} dn_episode;

typedef struct dn_outcome {
    float observation[DN_OBSERVATION_SIZE];
    double reward;
    bool terminated; /* in one of these three ways */
    bool is_success, dropped, crashed;
} dn_outcome;

/* Starts an episode in each world of the mask, which has just been reset, and clears its outcome. `goals` has
 * two numbers a world. Every world's observation is filled. */
DN_API dn_status dn_worlds_start_episodes(dn_world *const *worlds, size_t count, const bool *mask,
                                          const double *goals, dn_episode *episodes, dn_outcome *outcomes,
                                          dn_error *error);

/* Takes ten steps under each world's action, spread over the threads of `run`. An action that is not finite
 * makes its world INVALID. */
DN_API dn_status dn_worlds_act(dn_world *const *worlds, size_t count, const double *actions,
                               dn_episode *episodes, dn_outcome *outcomes, const dn_run_def *run,
                               dn_error *error);

/* The same on a GPU, with the episodes and the outcomes in its memory. */
DN_API dn_status dn_gpu_batch_start_episodes(dn_gpu_batch *batch, const dn_gpu_input *mask,
                                             const dn_gpu_input *goals, dn_episode *episodes,
                                             dn_outcome *outcomes, void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_act(dn_gpu_batch *batch, const dn_gpu_input *actions, dn_episode *episodes,
                                  dn_outcome *outcomes, void *stream, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
