/* NVIDIA's driver, loaded at run time. A test holds these declarations to those of cuda.h. */
#ifndef DN_SIM_GPU_DRIVER_H
#define DN_SIM_GPU_DRIVER_H

#include <dunnage/gpu.h>

#include "core/base/context.h"

typedef unsigned long long dn_device_address;
typedef struct CUctx_st *dn_cuda_context;
typedef struct CUmod_st *dn_cuda_module;
typedef struct CUfunc_st *dn_cuda_kernel;
typedef struct CUstream_st *dn_cuda_stream;
typedef struct CUevent_st *dn_cuda_event;

enum {
    DN_CUDA_ERROR_OUT_OF_MEMORY = 2,
    DN_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    DN_CU_EVENT_DISABLE_TIMING = 2,
    DN_CU_STREAM_CAPTURE_MODE_RELAXED = 2
};

/* Each function's name, the version at the end of its symbol, and its parameters. */
#define DN_DRIVER_FUNCTIONS(X)                                                                               \
    X(cuInit, "", unsigned flags)                                                                            \
    X(cuGetErrorString, "", unsigned result, const char **text)                                              \
    X(cuDeviceGetCount, "", int *count)                                                                      \
    X(cuDeviceGet, "", int *device, int ordinal)                                                             \
    X(cuDeviceGetName, "", char *name, int size, int device)                                                 \
    X(cuDeviceGetAttribute, "", int *value, unsigned attribute, int device)                                  \
    X(cuDevicePrimaryCtxRetain, "", dn_cuda_context *context, int device)                                    \
    X(cuDevicePrimaryCtxRelease, "_v2", int device)                                                          \
    X(cuCtxPushCurrent, "_v2", dn_cuda_context context)                                                      \
    X(cuCtxPopCurrent, "_v2", dn_cuda_context *context)                                                      \
    X(cuCtxSynchronize, "", void)                                                                            \
    X(cuModuleLoadData, "", dn_cuda_module *module, const void *image)                                       \
    X(cuModuleUnload, "", dn_cuda_module module)                                                             \
    X(cuModuleGetFunction, "", dn_cuda_kernel *kernel, dn_cuda_module module, const char *name)              \
    X(cuLaunchKernel, "", dn_cuda_kernel kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,    \
      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,                     \
      dn_cuda_stream stream, void **arguments, void **extra)                                                 \
    X(cuMemAlloc, "_v2", dn_device_address *address, size_t bytes)                                           \
    X(cuMemFree, "_v2", dn_device_address address)                                                           \
    X(cuMemcpyHtoDAsync, "_v2", dn_device_address to, const void *from, size_t bytes, dn_cuda_stream stream) \
    X(cuMemcpyDtoHAsync, "_v2", void *to, dn_device_address from, size_t bytes, dn_cuda_stream stream)       \
    X(cuStreamSynchronize, "", dn_cuda_stream stream)                                                        \
    X(cuStreamIsCapturing, "", dn_cuda_stream stream, unsigned *status)                                      \
    X(cuStreamWaitEvent, "", dn_cuda_stream stream, dn_cuda_event event, unsigned flags)                     \
    X(cuThreadExchangeStreamCaptureMode, "", unsigned *mode)                                                 \
    X(cuEventCreate, "", dn_cuda_event *event, unsigned flags)                                               \
    X(cuEventRecord, "", dn_cuda_event event, dn_cuda_stream stream)                                         \
    X(cuEventDestroy, "_v2", dn_cuda_event event)

typedef struct dn_driver {
#define DN_DECLARE(name, version, ...) unsigned (*name)(__VA_ARGS__);
    DN_DRIVER_FUNCTIONS(DN_DECLARE)
#undef DN_DECLARE
} dn_driver;

struct dn_gpu {
    dn_driver driver;
    int device;
    char name[256];
    dn_cuda_context context;
    dn_cuda_module module;
    dn_cuda_kernel step_kernel, request_kernel;
};

/* The device's program. It is empty in a build without Clang. */
extern const char dn_gpu_ptx[];

/* Works as dn_run, with the GPU's context current. A NULL `gpu` is refused. */
dn_status dn_gpu_run(dn_gpu *gpu, const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                     void *argument, dn_error *error);

void dn_require_driver(dn_context *context, const dn_gpu *gpu, unsigned result, const char *name);

/* Calls the driver, and fails the current call if the driver does. */
#define DN_DRIVER(context, gpu, name, ...)                                                                   \
    dn_require_driver(context, gpu, (gpu)->driver.name(__VA_ARGS__), #name)

/* Refuses `what`, which waits or reads the host's memory, on a stream that a graph is capturing. */
void dn_refuse_capture(dn_context *context, const dn_gpu *gpu, void *stream, const char *what);

static inline void *dn_device_pointer(dn_device_address address)
{
    return (void *)(uintptr_t)address;
}

#endif
