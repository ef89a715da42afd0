/* What a warp does for its world in each of the two kernels. */
#ifndef DN_SIM_GPU_DEVICE_SERVE_H
#define DN_SIM_GPU_DEVICE_SERVE_H

#include "sim/gpu/device/library.h"
#include "sim/gpu/request.h"

static inline void step_world(dn_world *world, int steps)
{
    for (int step = 0; step < steps && dn_world_step(world) != DN_HEALTH_INVALID;)
        step++;
}

/* Copies as much of one of our structs as the caller's has room for, a word at a time. */
static inline void put_struct(const dn_request *request, size_t index, const size_t *ours)
{
    size_t *theirs = (size_t *)((char *)request->results + index * request->result_size);
    theirs[0] = request->result_size;
    for (size_t i = 1; i < ours[0] / sizeof *ours; i++)
        if (i < request->result_size / sizeof *ours)
            memcpy(&theirs[i], &ours[i], sizeof *ours);
}

/* All lanes have the same struct, except for its padding, so one writes it. */
static inline void put_result(const dn_request *request, size_t index, const size_t *ours)
{
    if (dn_warp_lane() == 0)
        put_struct(request, index, ours);
}

static inline void query_world(const dn_world *world, int index, const dn_request *request)
{
    if (request->kind == DN_REQUEST_GET_TIME) {
        ((double *)request->results)[index] = dn_world_time(world);
    } else if (request->kind == DN_REQUEST_GET_HEALTH) {
        dn_health health = {.size = sizeof health};
        dn_world_get_health(world, &health);
        health.fix = NULL;
        put_result(request, index, &health.size);
    } else if (request->kind == DN_REQUEST_GET_OBJECT) {
        dn_object_state state = {.size = sizeof state};
        dn_world_get_object(world, request->object, &state);
        state.name = NULL;
        put_result(request, index, &state.size);
    } else if (request->kind == DN_REQUEST_GET_GRIPPER) {
        dn_gripper_state state = {.size = sizeof state};
        dn_world_get_gripper(world, request->object, &state);
        put_result(request, index, &state.size);
    } else if (request->kind == DN_REQUEST_GET_GRASP) {
        dn_grasp_state state = {.size = sizeof state};
        dn_world_get_grasp(world, request->object, request->other, &state);
        put_result(request, index, &state.size);
    } else {
        DN_EACH (cup, request->cup_count) {
            dn_cup_state state = {.size = sizeof state};
            dn_world_get_cup(world, request->object, cup, &state);
            put_struct(request, (size_t)index * request->cup_count + cup, &state.size);
        }
    }
}

static inline void serve_episode(dn_world *world, int index, const dn_request *request)
{
    dn_episode *episode = &request->episodes[index];
    dn_outcome *outcome = (dn_outcome *)request->results + index;
    double is_chosen, numbers[DN_ACTION_SIZE];
    if (request->kind == DN_REQUEST_START_EPISODE) {
        dn_request_row(&request->inputs[0], index, 1, &is_chosen);
        dn_request_row(&request->inputs[1], index, 2, numbers);
        dn_episode_start(world, is_chosen != 0 ? numbers : NULL, episode, outcome);
    } else if (request->kind == DN_REQUEST_EVALUATE) {
        dn_episode_evaluate(world, episode, outcome);
    } else {
        dn_request_row(&request->inputs[0], index, DN_ACTION_SIZE, numbers);
        dn_episode_drive(world, request->kind == DN_REQUEST_ACT ? numbers : NULL, episode);
    }
}

static inline void serve_request(dn_world *world, int index, const dn_request *request)
{
    if (request->kind >= DN_REQUEST_GET_TIME)
        query_world(world, index, request);
    else if (request->kind >= DN_REQUEST_START_EPISODE)
        serve_episode(world, index, request);
    else if (dn_request_apply(world, index, request, NULL) != DN_OK)
        dn_invalidate(world, &world->objects[request->object]);
}

#endif
