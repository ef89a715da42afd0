/* One world's pick-and-place episode, for reinforcement learning. An action is dn_episode_drive and a step,
 * ten times, and then dn_episode_evaluate. */
#ifndef DN_SIM_COUPLING_EPISODE_H
#define DN_SIM_COUPLING_EPISODE_H

#include <dunnage/episode.h>

enum {
    DN_STEPS_PER_ACTION = 10
};

/* Checks that the world has the objects that the other functions need. */
dn_status dn_episode_check_world(const dn_world *world, dn_error *error);

/* With a NULL goal, the episode goes on, and only the observation is filled. */
void dn_episode_start(const dn_world *world, const double goal[2], dn_episode *episode, dn_outcome *outcome);

/* `action` is NULL after its first step. */
void dn_episode_drive(dn_world *world, const double action[DN_ACTION_SIZE], dn_episode *episode);
void dn_episode_evaluate(const dn_world *world, dn_episode *episode, dn_outcome *outcome);

#endif
