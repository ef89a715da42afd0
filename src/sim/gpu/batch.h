/* Worlds in a GPU's memory. Each function here runs within dn_gpu_run. */
#ifndef DN_SIM_GPU_BATCH_H
#define DN_SIM_GPU_BATCH_H

#include "sim/dynamics/world.h"
#include "sim/gpu/driver.h"

typedef struct dn_device_block {
    dn_device_address address;
    size_t capacity;
} dn_device_block;

/* One world's image in device memory. */
typedef struct dn_device_world {
    dn_device_block block;
    size_t size;
    dn_device_block larger; /* reserved for a world that is about to replace it */
} dn_device_world;

struct dn_gpu_batch {
    dn_gpu *gpu;
    size_t count;
    dn_device_block table;   /* the worlds' addresses, which is all that a launch knows of them */
    dn_device_block staging; /* for inputs from the host */
    dn_world *sample;        /* a host copy, which validates requests and words their errors */
    dn_device_world worlds[];
};

/* Sets `*batch` before anything that can fail. The caller destroys it either way. */
void dn_batch_build(dn_context *context, dn_gpu *gpu, dn_world *const *worlds, size_t count,
                    dn_gpu_batch **batch);

/* Blocks until done. Everything that can be refused happens before any world is replaced. `indices` is NULL
 * for all worlds in order. */
void dn_batch_upload(dn_context *context, dn_gpu_batch *batch, const size_t *indices, dn_world *const *worlds,
                     size_t count, void *stream);

/* Blocks until done. The copy belongs to the context. */
dn_world *dn_batch_download(dn_context *context, const dn_gpu_batch *batch, size_t index, void *stream);

/* Launches one warp for each world. The kernel takes the table, and then `argument`. */
void dn_batch_launch(dn_context *context, const dn_gpu_batch *batch, dn_cuda_kernel kernel, void *argument,
                     void *stream);

#endif
