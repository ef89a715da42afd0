/* The calls on a batch that only launch kernels. */
#include "sim/coupling/episode.h"
#include "sim/gpu/batch.h"
#include "sim/gpu/request.h"
#include "sim/suction/parameters.h"

enum {
    STEPS_PER_LAUNCH = 16 /* so that a GPU which also drives a screen is not held for long */
};

typedef struct step_call {
    const dn_gpu_batch *batch;
    size_t steps;
    void *stream;
} step_call;

static void launch_steps(dn_context *context, void *argument)
{
    const step_call *call = argument;
    for (size_t left = call->steps; left > 0;) {
        int steps = left < STEPS_PER_LAUNCH ? (int)left : STEPS_PER_LAUNCH;
        dn_batch_launch(context, call->batch, call->batch->gpu->step_kernel, &steps, call->stream);
        left -= (size_t)steps;
    }
}

dn_status dn_gpu_batch_step(dn_gpu_batch *batch, size_t steps, void *stream, dn_error *error)
{
    return dn_gpu_run(batch ? batch->gpu : NULL, NULL, launch_steps, &(step_call){batch, steps, stream},
                      error);
}

typedef struct request_call {
    const dn_gpu_batch *batch;
    dn_request request;
    const dn_gpu_input *inputs[2];
    int columns[2]; /* 0 for an input that the request does not have */
    void *stream;
} request_call;

static void check_query(dn_context *context, const dn_world *sample, const dn_request *request)
{
    if (request->kind == DN_REQUEST_GET_OBJECT && !dn_object_at(sample, request->object))
        dn_fail(context, DN_INVALID_INPUT, "there is no object %d; name one of the %d", request->object,
                sample->object_count);
    if (request->kind >= DN_REQUEST_GET_GRIPPER && !dn_world_get_gripper(sample, request->object, NULL))
        dn_fail(context, DN_INVALID_INPUT, "object %d is not a gripper; name one that is", request->object);
    if (request->kind == DN_REQUEST_GET_GRASP &&
        !dn_world_get_grasp(sample, request->object, request->other, NULL))
        dn_fail(context, DN_INVALID_INPUT, "object %d is not a body or a carton; name one that is",
                request->other);
    if (!request->results || request->result_size == 0 ||
        (request->result_size | (uintptr_t)request->results) % sizeof(size_t) != 0)
        dn_fail(context, DN_INVALID_INPUT,
                "the results need an aligned array on the GPU, and the size of its struct");
}

/* Validates the change on the sample, with the rows that the host can read and harmless values for the
 * others. */
static void check_change(dn_context *context, const request_call *call)
{
    dn_request trial = call->request;
    size_t rows = 1;
    for (int which = 0; which < 2 && call->columns[which] > 0; which++) {
        const dn_gpu_input *given = call->inputs[which];
        trial.inputs[which] =
            given->is_on_host ? (dn_request_input){.rows = *given} : (dn_request_input){.row = {1}};
        rows = given->is_on_host && given->world_stride != 0 ? call->batch->count : rows;
    }
    dn_error error;
    for (size_t row = 0; trial.kind != DN_REQUEST_RESET && row < rows; row++)
        if (dn_request_apply(call->batch->sample, (int)row, &trial, &error) != DN_OK)
            dn_fail(context, error.status, "world %zu: %s", row, error.message);
}

static dn_gpu_input stage_rows(dn_context *context, const request_call *call, int which)
{
    const dn_gpu_batch *batch = call->batch;
    size_t columns = (size_t)call->columns[which], count = batch->count * columns;
    dn_refuse_capture(context, batch->gpu, call->stream, "an input from the host with a row for each world");
    double *rows = DN_NEW(context, double, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = dn_input_at(call->inputs[which], (int64_t)(i / columns), (int)(i % columns));
    dn_device_address place = batch->staging.address + (size_t)which * batch->staging.capacity / 2;
    DN_DRIVER(context, batch->gpu, cuMemcpyHtoDAsync, place, rows, count * sizeof *rows, call->stream);
    return (dn_gpu_input){dn_device_pointer(place), (int64_t)columns, 1, DN_GPU_FLOAT64, false};
}

static dn_request_input take_input(dn_context *context, const request_call *call, int which)
{
    const dn_gpu_input *given = call->inputs[which];
    dn_request_input input = {0};
    if (!given->is_on_host)
        input.rows = *given;
    else if (given->world_stride != 0)
        input.rows = stage_rows(context, call, which);
    else
        for (int column = 0; column < call->columns[which]; column++)
            input.row[column] = dn_input_at(given, 0, column);
    return input;
}

static void check_episodes(dn_context *context, const dn_world *sample, const dn_request *request)
{
    dn_error error;
    if (dn_episode_check_world(sample, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    if (!request->episodes || !request->results)
        dn_fail(context, DN_INVALID_INPUT, "the episodes and the outcomes each need an array on the GPU");
}

static void check_request(dn_context *context, const request_call *call)
{
    for (int which = 0; which < 2 && call->columns[which] > 0; which++) {
        const dn_gpu_input *given = call->inputs[which];
        if (!given || !given->data || (unsigned)given->type > DN_GPU_INT8)
            dn_fail(context, DN_INVALID_INPUT,
                    "an input or its data is NULL, or its type is no dn_gpu_type; fill it in");
    }
    if (call->request.kind >= DN_REQUEST_GET_TIME)
        check_query(context, call->batch->sample, &call->request);
    else if (call->request.kind >= DN_REQUEST_START_EPISODE)
        check_episodes(context, call->batch->sample, &call->request);
    else
        check_change(context, call);
}

static void launch_request(dn_context *context, void *argument)
{
    request_call *call = argument;
    const dn_gpu *gpu = call->batch->gpu;
    dn_request *request = &call->request;
    check_request(context, call);
    for (int which = 0; which < 2 && call->columns[which] > 0; which++)
        request->inputs[which] = take_input(context, call, which);
    dn_batch_launch(context, call->batch, gpu->request_kernel, request, call->stream);
    if (request->kind != DN_REQUEST_ACT)
        return;
    for (int step = 1; step <= DN_STEPS_PER_ACTION; step++) {
        dn_batch_launch(context, call->batch, gpu->step_kernel, &(int){1}, call->stream);
        request->kind = step < DN_STEPS_PER_ACTION ? DN_REQUEST_DRIVE_ON : DN_REQUEST_EVALUATE;
        dn_batch_launch(context, call->batch, gpu->request_kernel, request, call->stream);
    }
}

static dn_status send(request_call call, dn_error *error)
{
    return dn_gpu_run(call.batch ? call.batch->gpu : NULL, NULL, launch_request, &call, error);
}

dn_status dn_gpu_batch_reset(dn_gpu_batch *batch, const dn_gpu_input *mask, void *stream, dn_error *error)
{
    const dn_gpu_input all = {.data = &(double){1}, .type = DN_GPU_FLOAT64, .is_on_host = true};
    return send((request_call){batch, {.kind = DN_REQUEST_RESET}, {mask ? mask : &all}, {1}, stream}, error);
}

dn_status dn_gpu_batch_move(dn_gpu_batch *batch, int object, const dn_gpu_input *positions,
                            const dn_gpu_input *orientations, void *stream, dn_error *error)
{
    dn_request request = {.kind = orientations ? DN_REQUEST_MOVE : DN_REQUEST_MOVE_POSITION,
                          .object = object};
    return send((request_call){batch, request, {positions, orientations}, {3, orientations ? 4 : 0}, stream},
                error);
}

dn_status dn_gpu_batch_set_vacuum(dn_gpu_batch *batch, int gripper, const dn_gpu_input *vacuums, void *stream,
                                  dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_SET_VACUUM, .object = gripper};
    return send((request_call){batch, request, {vacuums}, {1}, stream}, error);
}

dn_status dn_gpu_batch_set_wrench(dn_gpu_batch *batch, int object, const dn_gpu_input *forces,
                                  const dn_gpu_input *torques, void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_SET_WRENCH, .object = object};
    return send((request_call){batch, request, {forces, torques}, {3, 3}, stream}, error);
}

dn_status dn_gpu_batch_start_episodes(dn_gpu_batch *batch, const dn_gpu_input *mask,
                                      const dn_gpu_input *goals, dn_episode *episodes, dn_outcome *outcomes,
                                      void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_START_EPISODE, .episodes = episodes, .results = outcomes};
    return send((request_call){batch, request, {mask, goals}, {1, 2}, stream}, error);
}

dn_status dn_gpu_batch_act(dn_gpu_batch *batch, const dn_gpu_input *actions, dn_episode *episodes,
                           dn_outcome *outcomes, void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_ACT, .episodes = episodes, .results = outcomes};
    return send((request_call){batch, request, {actions}, {DN_ACTION_SIZE}, stream}, error);
}

static dn_status query(const dn_gpu_batch *batch, dn_request request, void *results, size_t size,
                       void *stream, dn_error *error)
{
    request.results = results;
    request.result_size = size;
    return send((request_call){.batch = batch, .request = request, .stream = stream}, error);
}

dn_status dn_gpu_batch_get_time(dn_gpu_batch *batch, double *times, void *stream, dn_error *error)
{
    return query(batch, (dn_request){.kind = DN_REQUEST_GET_TIME}, times, sizeof *times, stream, error);
}

dn_status dn_gpu_batch_get_health(dn_gpu_batch *batch, dn_health *healths, size_t size, void *stream,
                                  dn_error *error)
{
    return query(batch, (dn_request){.kind = DN_REQUEST_GET_HEALTH}, healths, size, stream, error);
}

dn_status dn_gpu_batch_get_object(dn_gpu_batch *batch, int object, dn_object_state *states, size_t size,
                                  void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_GET_OBJECT, .object = object};
    return query(batch, request, states, size, stream, error);
}

dn_status dn_gpu_batch_get_gripper(dn_gpu_batch *batch, int gripper, dn_gripper_state *states, size_t size,
                                   void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_GET_GRIPPER, .object = gripper};
    return query(batch, request, states, size, stream, error);
}

dn_status dn_gpu_batch_get_grasp(dn_gpu_batch *batch, int gripper, int object, dn_grasp_state *states,
                                 size_t size, void *stream, dn_error *error)
{
    dn_request request = {.kind = DN_REQUEST_GET_GRASP, .object = gripper, .other = object};
    return query(batch, request, states, size, stream, error);
}

dn_status dn_gpu_batch_get_cups(dn_gpu_batch *batch, int gripper, size_t cup_count, dn_cup_state *states,
                                size_t size, void *stream, dn_error *error)
{
    if (cup_count > DN_MAX_CUPS)
        return dn_error_set(error, DN_INVALID_INPUT, "cup_count is %zu; no gripper has over %d", cup_count,
                            DN_MAX_CUPS);
    dn_request request = {.kind = DN_REQUEST_GET_CUPS, .object = gripper, .cup_count = (int)cup_count};
    return query(batch, request, states, size, stream, error);
}
