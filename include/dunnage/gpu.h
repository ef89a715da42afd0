/* Many worlds on an NVIDIA GPU: bodies, cartons and grippers, stepped by the same code as on the CPU.
 *
 * The driver is loaded when a GPU is opened, and its primary context is used, as by the CUDA runtime. A
 * `stream` is a CUstream or a cudaStream_t of that context; NULL is the default stream. Unless its comment
 * says that it waits, a call that takes one only launches work on it, so a CUDA graph can capture the call.
 * One thread at a time may use a batch. */
#ifndef DUNNAGE_GPU_H
#define DUNNAGE_GPU_H

#include <dunnage/world.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_gpu dn_gpu;
typedef struct dn_gpu_batch dn_gpu_batch;

typedef enum dn_gpu_type {
    DN_GPU_FLOAT64 = 0,
    DN_GPU_FLOAT32 = 1,
    DN_GPU_INT64 = 2,
    DN_GPU_INT32 = 3,
    DN_GPU_INT8 = 4 /* or bool */
} dn_gpu_type;

/* A row of numbers for each world. The strides count numbers, not bytes. */
typedef struct dn_gpu_input {
    const void *data;
    int64_t world_stride; /* 0 gives all worlds the one row */
    int64_t column_stride;
    int type; /* a dn_gpu_type */
    /* The numbers are copied before the call returns. A graph can capture that only with a world_stride of 0.
     */
    bool is_on_host;
} dn_gpu_input;

/* Fails with DN_DEVICE_ERROR, and the cause, if there is no such GPU or this build has no support for one. */
DN_API dn_status dn_gpu_open(int ordinal, const dn_run_def *run, dn_gpu **gpu, dn_error *error);

/* After its batches are destroyed, and its memory is released. */
DN_API void dn_gpu_close(dn_gpu *gpu);

/* Lives as long as the dn_gpu. */
DN_API const char *dn_gpu_name(const dn_gpu *gpu);

/* Memory and streams, for a program with no CUDA toolkit. The first two may be called during a capture. */
DN_API dn_status dn_gpu_allocate(dn_gpu *gpu, size_t bytes, void **memory, dn_error *error);
DN_API void dn_gpu_release(dn_gpu *gpu, void *memory);

/* Copies to the host after the stream's work, and waits. */
DN_API dn_status dn_gpu_read(dn_gpu *gpu, void *host, const void *memory, size_t bytes, void *stream,
                             dn_error *error);

/* Copies from ordinary memory of the host, which may change again once the call returns. */
DN_API dn_status dn_gpu_write(dn_gpu *gpu, void *memory, const void *host, size_t bytes, void *stream,
                              dn_error *error);

/* Waits for the work of every stream. No graph may be being captured. */
DN_API dn_status dn_gpu_wait(dn_gpu *gpu, dn_error *error);

/* Makes later work on `stream` follow the work that is now on `other`. */
DN_API dn_status dn_gpu_order_streams(dn_gpu *gpu, void *stream, void *other, dn_error *error);
DN_API bool dn_gpu_is_capturing(dn_gpu *gpu, void *stream);

/* Copies the worlds, as they are now, and waits. They have the same kinds of object in the same order, with
 * the same motions, and no film or vbd carton. A few are first stepped on both the GPU and the CPU, as is a
 * pick; if the two differ, the call fails with DN_DEVICE_ERROR. */
DN_API dn_status dn_gpu_batch_create(dn_gpu *gpu, dn_world *const *worlds, size_t count,
                                     const dn_run_def *run, dn_gpu_batch **batch, dn_error *error);
DN_API void dn_gpu_batch_destroy(dn_gpu_batch *batch);

/* Replaces world indices[i] by a copy of worlds[i], with its parameters and its state, and waits. If one is
 * refused, none is replaced. Graphs that were captured before stay good. */
DN_API dn_status dn_gpu_batch_set_worlds(dn_gpu_batch *batch, const size_t *indices, dn_world *const *worlds,
                                         size_t count, const dn_run_def *run, void *stream, dn_error *error);

/* Waits, and makes a copy on the CPU, which the caller destroys. */
DN_API dn_status dn_gpu_batch_get_world(dn_gpu_batch *batch, size_t index, const dn_run_def *run,
                                        void *stream, dn_world **world, dn_error *error);

/* The calls of world.h, for every world. Inputs on the host are refused as those calls refuse them, and then
 * no world changes. A world that is given such a number from the GPU's memory becomes INVALID, with
 * DN_FLAG_NONFINITE. */
DN_API dn_status dn_gpu_batch_step(dn_gpu_batch *batch, size_t steps, void *stream, dn_error *error);

/* The worlds whose number in `mask` is not 0, or all if it is NULL. */
DN_API dn_status dn_gpu_batch_reset(dn_gpu_batch *batch, const dn_gpu_input *mask, void *stream,
                                    dn_error *error);

/* With NULL for the orientations, each world keeps its own. */
DN_API dn_status dn_gpu_batch_move(dn_gpu_batch *batch, int object, const dn_gpu_input *positions,
                                   const dn_gpu_input *orientations, void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_set_vacuum(dn_gpu_batch *batch, int gripper, const dn_gpu_input *vacuums,
                                         void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_set_wrench(dn_gpu_batch *batch, int object, const dn_gpu_input *forces,
                                         const dn_gpu_input *torques, void *stream, dn_error *error);

/* Each fills an array in the GPU's memory, with an item for each world. `size` is that of the caller's
 * struct. The structs' pointers are NULL. */
DN_API dn_status dn_gpu_batch_get_time(dn_gpu_batch *batch, double *times, void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_get_health(dn_gpu_batch *batch, dn_health *healths, size_t size, void *stream,
                                         dn_error *error);
DN_API dn_status dn_gpu_batch_get_object(dn_gpu_batch *batch, int object, dn_object_state *states,
                                         size_t size, void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_get_gripper(dn_gpu_batch *batch, int gripper, dn_gripper_state *states,
                                          size_t size, void *stream, dn_error *error);
DN_API dn_status dn_gpu_batch_get_grasp(dn_gpu_batch *batch, int gripper, int object, dn_grasp_state *states,
                                        size_t size, void *stream, dn_error *error);

/* The first `cup_count` cups of each world, world after world. A cup that a world lacks is all zero. */
DN_API dn_status dn_gpu_batch_get_cups(dn_gpu_batch *batch, int gripper, size_t cup_count,
                                       dn_cup_state *states, size_t size, void *stream, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
