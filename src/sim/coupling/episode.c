/* The actions, observations and rewards of the pick-and-place environment. */
#include "sim/coupling/episode.h"

#include "sim/dynamics/health.h"
#include "sim/dynamics/step.h"
#include "sim/dynamics/world.h"

#include <float.h>

#define NEAR_GOAL 0.03   /* m */
#define ON_TABLE 0.002   /* m */
#define DROP_HEIGHT 0.02 /* m */
#define AT_REST 0.02     /* m/s */
#define UPRIGHT 0.99     /* the cosine of the carton's tilt */
#define TERMINAL_REWARD 10.0

/* These limits are for x, y, z and yaw. */
static const double top_speeds[4] = {2, 2, 2, 6};
static const double lowest_pose[4] = {-1, -1, 0.02, -DN_PI}, highest_pose[4] = {1, 1, 0.8, DN_PI};

static int carton_index(const dn_world *world)
{
    return world->object_count - 2;
}

static int tool_index(const dn_world *world)
{
    return world->object_count - 1;
}

dn_status dn_episode_check_world(const dn_world *world, dn_error *error)
{
    if (!world || world->object_count < 2 || world->objects[carton_index(world)].kind != DN_OBJECT_CARTON ||
        !world->objects[tool_index(world)].gripper)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "an episode needs a world whose last objects are a carton and a gripper");
    return DN_OK;
}

/* The state that the reward and the observation read. */
typedef struct readings {
    dn_object_state carton;
    dn_gripper_state tool;
    vec3 sides;
} readings;

static readings read_world(const dn_world *world)
{
    readings now = {.carton.size = sizeof now.carton,
                    .tool.size = sizeof now.tool,
                    .sides = world->objects[carton_index(world)].modes.sides};
    dn_world_get_object(world, carton_index(world), &now.carton);
    dn_world_get_gripper(world, tool_index(world), &now.tool);
    return now;
}

static double distance_to_goal(const readings *now, const dn_episode *episode)
{
    const double *position = now->carton.pose.position;
    return v3_length(v3(position[0] - episode->goal[0], position[1] - episode->goal[1], 0));
}

static double distance_left(const readings *now, const dn_episode *episode)
{
    vec3 top = v3_add(v3_load(now->carton.pose.position), v3(0, 0, now->sides.z / 2));
    return v3_distance(top, v3_load(episode->pose)) + distance_to_goal(now, episode);
}

static float *put_clipped(float *place, const double *values, int count, double bound)
{
    for (int i = 0; i < count; i++)
        place[i] = (float)dn_clamp(values[i], -bound, bound);
    return place + count;
}

/* The bounds are those of the environment's observation space. */
static void observe(const readings *now, const dn_episode *episode, float *place)
{
    const double air[2] = {(double)now->tool.holding_cups / (double)now->tool.cup_count, now->tool.vacuum};
    place = put_clipped(place, episode->pose, 3, 1);
    place = put_clipped(place, episode->pose + 3, 1, 4);
    place = put_clipped(place, episode->velocity, 4, 10);
    place = put_clipped(place, now->tool.force, 3, 5000);
    place = put_clipped(place, now->tool.torque, 3, 500);
    place = put_clipped(place, air, 2, 1);
    place = put_clipped(place, now->carton.pose.position, 3, 10);
    place = put_clipped(place, now->carton.pose.orientation, 4, 1);
    place = put_clipped(place, now->carton.velocity, 3, 50);
    place = put_clipped(place, now->carton.angular_velocity, 3, 200);
    place = put_clipped(place, now->sides.at, 3, 1);
    put_clipped(place, episode->goal, 2, 1);
}

void dn_episode_start(const dn_world *world, const double goal[2], dn_episode *episode, dn_outcome *outcome)
{
    readings now = read_world(world);
    if (goal) {
        dn_placement tool = world->objects[tool_index(world)].state->place;
        *episode = (dn_episode){.pose[3] = 2 * atan2(tool.rotation.v.z, tool.rotation.w),
                                .goal = {goal[0], goal[1]}};
        v3_store(episode->pose, tool.position);
        episode->distance = distance_left(&now, episode);
        *outcome = (dn_outcome){0};
    }
    observe(&now, episode, outcome->observation);
}

/* Ramps the tool's velocity linearly to the action's. */
static void take_action(dn_world *world, const double action[DN_ACTION_SIZE], dn_episode *episode)
{
    bool is_finite = dn_all_within(action, DN_ACTION_SIZE, DBL_MAX);
    if (!is_finite)
        dn_invalidate(world, &world->objects[tool_index(world)]);
    dn_world_set_vacuum(world, tool_index(world), action[4] > 0 ? DN_VACUUM_ON : DN_VACUUM_OFF, NULL);
    for (int k = 0; k < 4; k++) {
        double wanted = is_finite ? dn_clamp(action[k], -1, 1) * top_speeds[k] : 0;
        episode->change[k] = (wanted - episode->velocity[k]) / DN_STEPS_PER_ACTION;
    }
}

void dn_episode_drive(dn_world *world, const double action[DN_ACTION_SIZE], dn_episode *episode)
{
    if (action)
        take_action(world, action, episode);
    double *pose = episode->pose;
    for (int k = 0; k < 4; k++) {
        episode->velocity[k] += episode->change[k];
        pose[k] = dn_clamp(pose[k] + world->step * episode->velocity[k], lowest_pose[k], highest_pose[k]);
    }
    dn_pose goal = {{pose[0], pose[1], pose[2]}, {cos(pose[3] / 2), 0, 0, sin(pose[3] / 2)}};
    dn_world_move(world, tool_index(world), &goal, NULL);
}

void dn_episode_evaluate(const dn_world *world, dn_episode *episode, dn_outcome *outcome)
{
    for (int k = 0; k < 4; k++)
        if (episode->pose[k] == lowest_pose[k] || episode->pose[k] == highest_pose[k])
            episode->velocity[k] = 0;
    readings now = read_world(world);
    const dn_grasp_record *grasp = dn_grasp_of(world, tool_index(world), carton_index(world));
    const double *turn = now.carton.pose.orientation;
    double height = now.carton.pose.position[2] - now.sides.z / 2, distance = distance_left(&now, episode);
    bool crashed = world->state->level == DN_HEALTH_INVALID;
    bool is_loose = !crashed && !grasp->held && grasp->held_at >= 0,
         dropped = is_loose && height > DROP_HEIGHT;
    bool placed = is_loose && 1 - 2 * (turn[1] * turn[1] + turn[2] * turn[2]) > UPRIGHT &&
                  fabs(height) < ON_TABLE && distance_to_goal(&now, episode) < NEAR_GOAL &&
                  v3_length(v3_load(now.carton.velocity)) < AT_REST;
    outcome->reward =
        episode->distance - distance + TERMINAL_REWARD * placed - TERMINAL_REWARD * (dropped || crashed);
    outcome->is_success = placed;
    outcome->dropped = dropped;
    outcome->crashed = crashed;
    outcome->terminated = episode->has_ended = placed || dropped || crashed;
    episode->distance = distance;
    observe(&now, episode, outcome->observation);
}
