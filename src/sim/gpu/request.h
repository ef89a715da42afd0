/* What the host asks of each world on the device: the argument of a launch. */
#ifndef DN_SIM_GPU_REQUEST_H
#define DN_SIM_GPU_REQUEST_H

#include <dunnage/episode.h>

/* The changes come first, then the parts of an episode, and then the queries. */
typedef enum dn_request_kind {
    DN_REQUEST_RESET,
    DN_REQUEST_MOVE,
    DN_REQUEST_MOVE_POSITION,
    DN_REQUEST_SET_VACUUM,
    DN_REQUEST_SET_WRENCH,
    DN_REQUEST_START_EPISODE,
    DN_REQUEST_ACT,
    DN_REQUEST_DRIVE_ON,
    DN_REQUEST_EVALUATE,
    DN_REQUEST_GET_TIME,
    DN_REQUEST_GET_HEALTH,
    DN_REQUEST_GET_OBJECT,
    DN_REQUEST_GET_GRIPPER,
    DN_REQUEST_GET_GRASP,
    DN_REQUEST_GET_CUPS
} dn_request_kind;

enum {
    DN_MAX_COLUMNS = DN_ACTION_SIZE
};

/* The rows are on the device. If they have no data, every world gets `row`. */
typedef struct dn_request_input {
    dn_gpu_input rows;
    double row[DN_MAX_COLUMNS];
} dn_request_input;

typedef struct dn_request {
    dn_request_kind kind;
    int object, other;
    int cup_count;
    dn_request_input inputs[2];
    dn_episode *episodes;
    void *results;
    size_t result_size;
} dn_request;

static inline double dn_input_at(const dn_gpu_input *input, int64_t world, int column)
{
    int64_t index = world * input->world_stride + column * input->column_stride;
    switch (input->type) {
    case DN_GPU_FLOAT64:
        return ((const double *)input->data)[index];
    case DN_GPU_FLOAT32:
        return ((const float *)input->data)[index];
    case DN_GPU_INT64:
        return (double)((const int64_t *)input->data)[index];
    case DN_GPU_INT32:
        return ((const int32_t *)input->data)[index];
    default:
        return ((const int8_t *)input->data)[index];
    }
}

static inline void dn_request_row(const dn_request_input *input, int index, int count, double *row)
{
    for (int column = 0; column < count; column++)
        row[column] = input->rows.data ? dn_input_at(&input->rows, index, column) : input->row[column];
}

/* Makes the change that is asked of world `index`. */
static inline dn_status dn_request_apply(dn_world *world, int index, const dn_request *request,
                                         dn_error *error)
{
    dn_pose pose;
    double number, force[3], torque[3];
    switch (request->kind) {
    case DN_REQUEST_MOVE:
        dn_request_row(&request->inputs[0], index, 3, pose.position);
        dn_request_row(&request->inputs[1], index, 4, pose.orientation);
        return dn_world_move(world, request->object, &pose, error);
    case DN_REQUEST_MOVE_POSITION:
        dn_request_row(&request->inputs[0], index, 3, pose.position);
        return dn_world_move_position(world, request->object, pose.position, error);
    case DN_REQUEST_SET_VACUUM:
        dn_request_row(&request->inputs[0], index, 1, &number);
        bool is_mode = number == DN_VACUUM_OFF || number == DN_VACUUM_ON || number == DN_VACUUM_BLOW_OFF;
        return dn_world_set_vacuum(world, request->object, (dn_vacuum)(is_mode ? (int)number : -1), error);
    case DN_REQUEST_SET_WRENCH:
        dn_request_row(&request->inputs[0], index, 3, force);
        dn_request_row(&request->inputs[1], index, 3, torque);
        return dn_world_set_wrench(world, request->object, force, torque, error);
    default:
        dn_request_row(&request->inputs[0], index, 1, &number);
        if (number != 0)
            dn_world_reset(world);
        return DN_OK;
    }
}

#endif
