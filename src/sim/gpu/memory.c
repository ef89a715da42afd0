/* The few calls on memory and streams that a program needs if it has no CUDA toolkit. */
#include "sim/gpu/driver.h"

typedef struct memory_call {
    dn_gpu *gpu;
    dn_device_address address;
    void *host;
    size_t bytes;
    void *stream, *other;
    dn_cuda_event event;
} memory_call;

static void allocate(dn_context *context, void *argument)
{
    memory_call *call = argument;
    DN_DRIVER(context, call->gpu, cuMemAlloc, &call->address, call->bytes > 0 ? call->bytes : 1);
}

dn_status dn_gpu_allocate(dn_gpu *gpu, size_t bytes, void **memory, dn_error *error)
{
    if (!memory)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_gpu_allocate needs a place for the result");
    memory_call call = {.gpu = gpu, .bytes = bytes};
    dn_status status = dn_gpu_run(gpu, NULL, allocate, &call, error);
    *memory = status == DN_OK ? dn_device_pointer(call.address) : NULL;
    return status;
}

static void release(dn_context *context, void *argument)
{
    const memory_call *call = argument;
    DN_DRIVER(context, call->gpu, cuMemFree, call->address);
}

void dn_gpu_release(dn_gpu *gpu, void *memory)
{
    if (memory)
        dn_gpu_run(gpu, NULL, release, &(memory_call){.gpu = gpu, .address = (uintptr_t)memory}, NULL);
}

static void read_memory(dn_context *context, void *argument)
{
    const memory_call *call = argument;
    dn_refuse_capture(context, call->gpu, call->stream, "a copy to the host");
    if (call->bytes > 0)
        DN_DRIVER(context, call->gpu, cuMemcpyDtoHAsync, call->host, call->address, call->bytes,
                  call->stream);
    DN_DRIVER(context, call->gpu, cuStreamSynchronize, call->stream);
}

dn_status dn_gpu_read(dn_gpu *gpu, void *host, const void *memory, size_t bytes, void *stream,
                      dn_error *error)
{
    if (bytes > 0 && (!host || !memory))
        return dn_error_set(error, DN_INVALID_INPUT, "dn_gpu_read needs the memory, and a place on the host");
    memory_call call = {
        .gpu = gpu, .address = (uintptr_t)memory, .host = host, .bytes = bytes, .stream = stream};
    return dn_gpu_run(gpu, NULL, read_memory, &call, error);
}

static void write_memory(dn_context *context, void *argument)
{
    const memory_call *call = argument;
    dn_refuse_capture(context, call->gpu, call->stream, "a copy from the host");
    if (call->bytes > 0)
        DN_DRIVER(context, call->gpu, cuMemcpyHtoDAsync, call->address, call->host, call->bytes,
                  call->stream);
}

dn_status dn_gpu_write(dn_gpu *gpu, void *memory, const void *host, size_t bytes, void *stream,
                       dn_error *error)
{
    if (bytes > 0 && (!host || !memory))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_gpu_write needs the memory, and the bytes on the host");
    memory_call call = {
        .gpu = gpu, .address = (uintptr_t)memory, .host = (void *)host, .bytes = bytes, .stream = stream};
    return dn_gpu_run(gpu, NULL, write_memory, &call, error);
}

static void wait_for_all(dn_context *context, void *argument)
{
    const dn_gpu *gpu = argument;
    dn_require_driver(context, gpu, gpu->driver.cuCtxSynchronize(), "cuCtxSynchronize");
}

dn_status dn_gpu_wait(dn_gpu *gpu, dn_error *error)
{
    return dn_gpu_run(gpu, NULL, wait_for_all, gpu, error);
}

static void order_streams(dn_context *context, void *argument)
{
    memory_call *call = argument;
    DN_DRIVER(context, call->gpu, cuEventCreate, &call->event, DN_CU_EVENT_DISABLE_TIMING);
    DN_DRIVER(context, call->gpu, cuEventRecord, call->event, call->other);
    DN_DRIVER(context, call->gpu, cuStreamWaitEvent, call->stream, call->event, 0);
}

dn_status dn_gpu_order_streams(dn_gpu *gpu, void *stream, void *other, dn_error *error)
{
    memory_call call = {.gpu = gpu, .stream = stream, .other = other};
    dn_status status = dn_gpu_run(gpu, NULL, order_streams, &call, error);
    if (call.event)
        gpu->driver.cuEventDestroy(call.event);
    return status;
}

static void refuse_capture(dn_context *context, void *argument)
{
    const memory_call *call = argument;
    dn_refuse_capture(context, call->gpu, call->stream, "this");
}

bool dn_gpu_is_capturing(dn_gpu *gpu, void *stream)
{
    return gpu && dn_gpu_run(gpu, NULL, refuse_capture, &(memory_call){.gpu = gpu, .stream = stream}, NULL) ==
                      DN_INVALID_INPUT;
}
