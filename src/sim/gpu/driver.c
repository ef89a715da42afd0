/* Loads the CUDA driver, opens a device, and runs calls in its context. */
#include "sim/gpu/driver.h"

#include <dlfcn.h>
#include <string.h>

#define DRIVER_LIBRARY "libcuda.so.1"

enum {
    OLDEST_ARCHITECTURE = 7 /* Volta, the first whose lanes can wait for each other */
};

void dn_require_driver(dn_context *context, const dn_gpu *gpu, unsigned result, const char *name)
{
    if (result == 0)
        return;
    if (result == DN_CUDA_ERROR_OUT_OF_MEMORY)
        dn_fail(context, DN_OUT_OF_MEMORY,
                "the GPU is out of memory in %s; make fewer worlds, or free some of it", name);
    const char *text = NULL;
    gpu->driver.cuGetErrorString(result, &text);
    dn_fail(context, DN_DEVICE_ERROR,
            "the GPU's driver failed in %s: %s (error %u); see nvidia-smi, or use the CPU", name,
            text ? text : "no reason is given", result);
}

/* The library stays loaded, since the driver does not survive being unloaded. */
static void load_driver(dn_context *context, dn_driver *driver)
{
    static const struct {
        const char *symbol;
        size_t offset;
    } functions[] = {
#define LIST(name, version, ...) {#name version, offsetof(dn_driver, name)},
        DN_DRIVER_FUNCTIONS(LIST)
#undef LIST
    };
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        dn_fail(context, DN_DEVICE_ERROR, "NVIDIA's driver cannot be loaded (%s); install it, or use the CPU",
                dlerror());
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *function = dlsym(library, functions[i].symbol);
        if (!function)
            dn_fail(context, DN_DEVICE_ERROR,
                    "NVIDIA's driver has no %s; update it to one for CUDA 11 or later", functions[i].symbol);
        memcpy((char *)driver + functions[i].offset, &function, sizeof function);
    }
}

typedef struct open_call {
    int ordinal;
    dn_gpu *gpu;
} open_call;

static void find_device(dn_context *context, void *argument)
{
    open_call *call = argument;
    if (dn_gpu_ptx[0] == '\0')
        dn_fail(context, DN_DEVICE_ERROR,
                "this build of Dunnage has no GPU support; install Clang and build it again, or use the CPU");
    dn_gpu *gpu = DN_NEW(context, dn_gpu, 1);
    load_driver(context, &gpu->driver);
    int count = 0, architecture = 0;
    DN_DRIVER(context, gpu, cuInit, 0);
    DN_DRIVER(context, gpu, cuDeviceGetCount, &count);
    if (call->ordinal < 0 || call->ordinal >= count)
        dn_fail(context, DN_DEVICE_ERROR, "there is no GPU %d; the driver sees %d, and counts from 0",
                call->ordinal, count);
    DN_DRIVER(context, gpu, cuDeviceGet, &gpu->device, call->ordinal);
    DN_DRIVER(context, gpu, cuDeviceGetName, gpu->name, sizeof gpu->name, gpu->device);
    DN_DRIVER(context, gpu, cuDeviceGetAttribute, &architecture,
              DN_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->device);
    if (architecture < OLDEST_ARCHITECTURE)
        dn_fail(context, DN_DEVICE_ERROR,
                "the %s has compute capability %d, and %d or more is needed; use a newer GPU, or the CPU",
                gpu->name, architecture, OLDEST_ARCHITECTURE);
    DN_DRIVER(context, gpu, cuDevicePrimaryCtxRetain, &gpu->context, gpu->device);
    dn_keep(context, gpu);
    call->gpu = gpu;
}

static void load_program(dn_context *context, void *argument)
{
    dn_gpu *gpu = argument;
    DN_DRIVER(context, gpu, cuModuleLoadData, &gpu->module, dn_gpu_ptx);
    DN_DRIVER(context, gpu, cuModuleGetFunction, &gpu->step_kernel, gpu->module, "dn_step_kernel");
    DN_DRIVER(context, gpu, cuModuleGetFunction, &gpu->request_kernel, gpu->module, "dn_request_kernel");
}

dn_status dn_gpu_open(int ordinal, const dn_run_def *run, dn_gpu **gpu, dn_error *error)
{
    if (!gpu)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_gpu_open needs a place for the result");
    open_call call = {ordinal, NULL};
    dn_status status = dn_run(run, find_device, &call, error);
    if (status == DN_OK)
        status = dn_gpu_run(call.gpu, run, load_program, call.gpu, error);
    if (status != DN_OK)
        dn_gpu_close(call.gpu);
    *gpu = status == DN_OK ? call.gpu : NULL;
    return status;
}

static void unload_program(dn_context *context, void *argument)
{
    const dn_gpu *gpu = argument;
    DN_DRIVER(context, gpu, cuModuleUnload, gpu->module);
}

void dn_gpu_close(dn_gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->module)
        dn_gpu_run(gpu, NULL, unload_program, gpu, NULL);
    gpu->driver.cuDevicePrimaryCtxRelease(gpu->device);
    dn_release_kept(gpu);
}

const char *dn_gpu_name(const dn_gpu *gpu)
{
    return gpu ? gpu->name : "";
}

typedef struct run_call {
    const dn_gpu *gpu;
    void (*body)(dn_context *context, void *argument);
    void *argument;
    bool is_current;
} run_call;

static void run_in_context(dn_context *context, void *argument)
{
    run_call *call = argument;
    DN_DRIVER(context, call->gpu, cuCtxPushCurrent, call->gpu->context);
    call->is_current = true;
    call->body(context, call->argument);
}

/* The relaxed mode lets this thread allocate while a graph is captured, as a framework's allocator does. */
dn_status dn_gpu_run(dn_gpu *gpu, const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                     void *argument, dn_error *error)
{
    if (!gpu)
        return dn_error_set(error, DN_INVALID_INPUT, "the GPU or its batch is NULL; make one first");
    run_call call = {gpu, body, argument, false};
    unsigned mode = DN_CU_STREAM_CAPTURE_MODE_RELAXED;
    gpu->driver.cuThreadExchangeStreamCaptureMode(&mode);
    dn_status status = dn_run(run, run_in_context, &call, error);
    gpu->driver.cuThreadExchangeStreamCaptureMode(&mode);
    if (call.is_current)
        gpu->driver.cuCtxPopCurrent(&(dn_cuda_context){NULL});
    return status;
}

void dn_refuse_capture(dn_context *context, const dn_gpu *gpu, void *stream, const char *what)
{
    unsigned is_capturing = 0;
    DN_DRIVER(context, gpu, cuStreamIsCapturing, stream, &is_capturing);
    if (is_capturing)
        dn_fail(context, DN_INVALID_INPUT,
                "a CUDA graph cannot capture %s; do that before or after the capture", what);
}
