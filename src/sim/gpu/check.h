/* A self-test of the GPU against the CPU, which runs before a batch is made. */
#ifndef DN_SIM_GPU_CHECK_H
#define DN_SIM_GPU_CHECK_H

#include "sim/gpu/batch.h"

/* Fails if they differ on a few of the worlds, or on a pick of its own. The caller destroys `*trial`. */
void dn_check_against_cpu(dn_context *context, dn_gpu *gpu, dn_world *const *worlds, size_t count,
                          dn_gpu_batch **trial);

#endif
