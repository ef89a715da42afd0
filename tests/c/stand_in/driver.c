/* A stand-in for libcuda.so.1, with one GPU that is made of the CPU. Work is done at once, unless a graph is
 * capturing it. It refuses what NVIDIA's documentation forbids: no cuInit, no current context, memory that it
 * did not give, and waiting in a capture. One thread at a time may use it.
 *
 * The environment sets it up:
 *   STAND_IN_LANES=4   one quad in place of a whole warp, which is several times faster here
 *   STAND_IN_FAULT     no-device, old-device, full, or wrong (each step launch takes one step too many) */
#include "sim/gpu/driver.h"
#include "sim/gpu/request.h"
#include "warp.h"

#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default"))) unsigned
#define REQUIRE(condition, error)                                                                            \
    if (!(condition))                                                                                        \
    return error

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
    STREAM_CAPTURE_UNSUPPORTED = 900,
    STREAM_CAPTURE_ISOLATION = 905
};

enum {
    LAST_DEFAULT_STREAM = 2, /* CU_STREAM_PER_THREAD */
    MAX_BLOCKS = 1 << 16,
    MAX_NODES = 256
};

void step_kernel_4(int block, void *const *arguments), request_kernel_4(int block, void *const *arguments);
void step_kernel_32(int block, void *const *arguments), request_kernel_32(int block, void *const *arguments);

struct CUctx_st {
    int retained, pushed;
};

struct CUmod_st {
    const char *ptx;
};

struct CUfunc_st {
    kernel_fn on_quad, on_warp;
    size_t argument_size;
};

typedef struct launch {
    const struct CUfunc_st *kernel;
    unsigned blocks;
    dn_device_address table;
    union {
        int steps;
        dn_request request;
    } argument;
} launch;

typedef struct graph {
    launch nodes[MAX_NODES];
    int count;
} graph;

struct CUstream_st {
    graph *capture;
};

struct CUevent_st {
    bool is_captured;
};

typedef struct block {
    char *start;
    size_t bytes;
} block;

static struct CUctx_st primary;
static struct CUfunc_st step_kernel = {step_kernel_4, step_kernel_32, sizeof(int)};
static struct CUfunc_st request_kernel = {request_kernel_4, request_kernel_32, sizeof(dn_request)};
static block blocks[MAX_BLOCKS];
static int block_count, capture_count;
static unsigned capture_mode;
static bool is_initialized;
static const char *launch_fault;

static bool has_setting(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

static bool is_in_block(const block *b, const void *start, size_t bytes)
{
    return bytes <= b->bytes && (uintptr_t)start - (uintptr_t)b->start <= b->bytes - bytes;
}

bool is_device_memory(const void *start, size_t bytes)
{
    static int last;
    if (last < block_count && is_in_block(&blocks[last], start, bytes))
        return true;
    for (last = 0; last < block_count; last++)
        if (is_in_block(&blocks[last], start, bytes))
            return true;
    return false;
}

/* For the tests of leaks. */
EXPORT stand_in_held(void)
{
    return (unsigned)(block_count + primary.retained + primary.pushed);
}

EXPORT cuInit(unsigned flags)
{
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(!has_setting("STAND_IN_FAULT", "no-device"), NO_DEVICE);
    is_initialized = true;
    return SUCCESS;
}

EXPORT cuGetErrorString(unsigned result, const char **text)
{
    *text = result == NO_DEVICE       ? "no CUDA-capable device is detected"
            : result == LAUNCH_FAILED ? launch_fault
                                      : "the stand-in refused the call";
    return SUCCESS;
}

EXPORT cuDeviceGetCount(int *count)
{
    REQUIRE(is_initialized, NOT_INITIALIZED);
    *count = 1;
    return SUCCESS;
}

EXPORT cuDeviceGet(int *device, int ordinal)
{
    REQUIRE(is_initialized, NOT_INITIALIZED);
    REQUIRE(ordinal == 0, INVALID_DEVICE);
    *device = 0;
    return SUCCESS;
}

EXPORT cuDeviceGetName(char *name, int size, int device)
{
    REQUIRE(device == 0, INVALID_DEVICE);
    strncpy(name, "stand-in", (size_t)size);
    return SUCCESS;
}

EXPORT cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    REQUIRE(device == 0 && attribute == DN_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, INVALID_VALUE);
    *value = has_setting("STAND_IN_FAULT", "old-device") ? 6 : 9;
    return SUCCESS;
}

EXPORT cuDevicePrimaryCtxRetain(dn_cuda_context *context, int device)
{
    REQUIRE(device == 0, INVALID_DEVICE);
    primary.retained++;
    *context = &primary;
    return SUCCESS;
}

EXPORT cuDevicePrimaryCtxRelease_v2(int device)
{
    REQUIRE(device == 0 && primary.retained > 0, INVALID_CONTEXT);
    primary.retained--;
    return SUCCESS;
}

EXPORT cuCtxPushCurrent_v2(dn_cuda_context context)
{
    REQUIRE(context == &primary && primary.retained > 0, INVALID_CONTEXT);
    primary.pushed++;
    return SUCCESS;
}

EXPORT cuCtxPopCurrent_v2(dn_cuda_context *context)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    primary.pushed--;
    *context = &primary;
    return SUCCESS;
}

EXPORT cuModuleLoadData(dn_cuda_module *module, const void *image)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    REQUIRE(strstr(image, "\n.target sm_"), INVALID_PTX);
    *module = malloc(sizeof **module);
    REQUIRE(*module, OUT_OF_MEMORY);
    (*module)->ptx = image;
    return SUCCESS;
}

EXPORT cuModuleUnload(dn_cuda_module module)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    free(module);
    return SUCCESS;
}

EXPORT cuModuleGetFunction(dn_cuda_kernel *kernel, dn_cuda_module module, const char *name)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    bool is_step = strcmp(name, "dn_step_kernel") == 0;
    REQUIRE(is_step || strcmp(name, "dn_request_kernel") == 0, NOT_FOUND);
    REQUIRE(strstr(module->ptx, is_step ? ".entry dn_step_kernel(" : ".entry dn_request_kernel("), NOT_FOUND);
    *kernel = is_step ? &step_kernel : &request_kernel;
    return SUCCESS;
}

static unsigned run(launch work)
{
    bool is_quad = has_setting("STAND_IN_LANES", "4");
    if (work.kernel == &step_kernel && has_setting("STAND_IN_FAULT", "wrong"))
        work.argument.steps++;
    for (unsigned i = 0; i < work.blocks; i++) {
        launch_fault = warp_run(is_quad ? 4 : 32, is_quad ? work.kernel->on_quad : work.kernel->on_warp,
                                (int)i, (void *[]){&work.table, &work.argument});
        REQUIRE(!launch_fault, LAUNCH_FAILED);
    }
    return SUCCESS;
}

static bool is_capturing(dn_cuda_stream stream)
{
    return (uintptr_t)stream > LAST_DEFAULT_STREAM && stream->capture;
}

EXPORT cuLaunchKernel(dn_cuda_kernel kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                      dn_cuda_stream stream, void **arguments, void **extra)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    REQUIRE(kernel == &step_kernel || kernel == &request_kernel, INVALID_HANDLE);
    REQUIRE(blocks_x > 0 && blocks_y * blocks_z == 1 && shared_bytes == 0 && !extra, INVALID_VALUE);
    REQUIRE(threads_x == 32 && threads_y * threads_z == 1, INVALID_VALUE);
    launch work = {kernel, blocks_x, *(dn_device_address *)arguments[0], {0}};
    memcpy(&work.argument, arguments[1], kernel->argument_size);
    if (!is_capturing(stream))
        return run(work);
    REQUIRE(stream->capture->count < MAX_NODES, OUT_OF_MEMORY);
    stream->capture->nodes[stream->capture->count++] = work;
    return SUCCESS;
}

EXPORT cuMemAlloc_v2(dn_device_address *address, size_t bytes)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    REQUIRE(bytes > 0, INVALID_VALUE);
    REQUIRE(capture_count == 0 || capture_mode == DN_CU_STREAM_CAPTURE_MODE_RELAXED,
            STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(block_count < MAX_BLOCKS && !(has_setting("STAND_IN_FAULT", "full") && bytes > 1 << 16),
            OUT_OF_MEMORY);
    char *start = aligned_alloc(256, (bytes + 255) / 256 * 256);
    REQUIRE(start, OUT_OF_MEMORY);
    memset(start, 0xff, bytes);
    blocks[block_count++] = (block){start, bytes};
    *address = (uintptr_t)start;
    return SUCCESS;
}

EXPORT cuMemFree_v2(dn_device_address address)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    for (int i = 0; i < block_count; i++) {
        if ((uintptr_t)blocks[i].start == address) {
            free(blocks[i].start);
            blocks[i] = blocks[--block_count];
            return SUCCESS;
        }
    }
    return INVALID_VALUE;
}

static unsigned copy(void *to, const void *from, const void *on_device, size_t bytes, dn_cuda_stream stream)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    REQUIRE(is_device_memory(on_device, bytes), INVALID_VALUE);
    REQUIRE(!is_capturing(stream), STREAM_CAPTURE_UNSUPPORTED);
    memcpy(to, from, bytes);
    return SUCCESS;
}

EXPORT cuMemcpyHtoDAsync_v2(dn_device_address to, const void *from, size_t bytes, dn_cuda_stream stream)
{
    return copy(dn_device_pointer(to), from, dn_device_pointer(to), bytes, stream);
}

EXPORT cuMemcpyDtoHAsync_v2(void *to, dn_device_address from, size_t bytes, dn_cuda_stream stream)
{
    return copy(to, dn_device_pointer(from), dn_device_pointer(from), bytes, stream);
}

EXPORT cuStreamSynchronize(dn_cuda_stream stream)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    return is_capturing(stream) ? STREAM_CAPTURE_UNSUPPORTED : SUCCESS;
}

EXPORT cuCtxSynchronize(void)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    return capture_count > 0 ? STREAM_CAPTURE_UNSUPPORTED : SUCCESS;
}

EXPORT cuStreamIsCapturing(dn_cuda_stream stream, unsigned *status)
{
    *status = is_capturing(stream);
    return SUCCESS;
}

EXPORT cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    unsigned before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return SUCCESS;
}

EXPORT cuEventCreate(dn_cuda_event *event, unsigned flags)
{
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    REQUIRE(flags == DN_CU_EVENT_DISABLE_TIMING, INVALID_VALUE);
    *event = calloc(1, sizeof **event);
    return *event ? SUCCESS : OUT_OF_MEMORY;
}

EXPORT cuEventRecord(dn_cuda_event event, dn_cuda_stream stream)
{
    REQUIRE(event, INVALID_HANDLE);
    event->is_captured = is_capturing(stream);
    return SUCCESS;
}

EXPORT cuStreamWaitEvent(dn_cuda_stream stream, dn_cuda_event event, unsigned flags)
{
    REQUIRE(flags == 0, INVALID_VALUE);
    return event->is_captured == is_capturing(stream) ? SUCCESS : STREAM_CAPTURE_ISOLATION;
}

EXPORT cuEventDestroy_v2(dn_cuda_event event)
{
    free(event);
    return SUCCESS;
}

/* The rest is for the tests, which capture a graph as a user would. A graph is its own instance. */
EXPORT cuStreamCreate(dn_cuda_stream *stream, unsigned flags)
{
    (void)flags;
    REQUIRE(primary.pushed > 0, INVALID_CONTEXT);
    *stream = calloc(1, sizeof **stream);
    return *stream ? SUCCESS : OUT_OF_MEMORY;
}

EXPORT cuStreamBeginCapture_v2(dn_cuda_stream stream, unsigned mode)
{
    REQUIRE(stream && !stream->capture && mode == 0, STREAM_CAPTURE_UNSUPPORTED);
    stream->capture = calloc(1, sizeof(graph));
    capture_count++;
    return stream->capture ? SUCCESS : OUT_OF_MEMORY;
}

EXPORT cuStreamEndCapture(dn_cuda_stream stream, graph **captured)
{
    REQUIRE(is_capturing(stream), INVALID_VALUE);
    *captured = stream->capture;
    stream->capture = NULL;
    capture_count--;
    return SUCCESS;
}

EXPORT cuGraphInstantiateWithFlags(graph **instance, graph *captured, unsigned long long flags)
{
    *instance = captured;
    return flags == 0 ? SUCCESS : INVALID_VALUE;
}

EXPORT cuGraphLaunch(const graph *instance, dn_cuda_stream stream)
{
    unsigned result = is_capturing(stream) ? STREAM_CAPTURE_UNSUPPORTED : SUCCESS;
    for (int i = 0; result == SUCCESS && i < instance->count; i++)
        result = run(instance->nodes[i]);
    return result;
}
