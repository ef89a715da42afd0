/* Worlds that go to a GPU and come back: making a batch, replacing its worlds, and copying one out. */
#include "sim/gpu/check.h"
#include "sim/gpu/image.h"

typedef struct transfer {
    dn_gpu *gpu;
    dn_gpu_batch *batch, *trial;
    const size_t *indices;
    dn_world *const *worlds;
    size_t count;
    void *stream;
    dn_world *copy;
} transfer;

static bool has_same_objects(const dn_world *a, const dn_world *b)
{
    for (int i = 0; i < a->object_count && i < b->object_count; i++)
        if (a->objects[i].kind != b->objects[i].kind || a->objects[i].motion != b->objects[i].motion)
            return false;
    return a->object_count == b->object_count;
}

static void check_world(dn_context *context, const dn_world *world, const dn_world *first, size_t index)
{
    if (!world)
        dn_fail(context, DN_INVALID_INPUT, "world %zu is NULL; give one for each", index);
    for (const dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        if (object->kind == DN_OBJECT_FILM)
            dn_fail(context, DN_INVALID_INPUT,
                    "world %zu has the film \"%s\", and films stay on the CPU; leave it out, or use the CPU",
                    index, object->name);
        if (object->meshed)
            dn_fail(
                context, DN_INVALID_INPUT,
                "world %zu has the vbd carton \"%s\", which stays on the CPU; make it modal, or use the CPU",
                index, object->name);
    }
    if (!has_same_objects(world, first))
        dn_fail(context, DN_INVALID_INPUT,
                "world %zu has other objects than the first, or one has another motion; a batch on a GPU "
                "shares those",
                index);
}

static void check_index(dn_context *context, const dn_gpu_batch *batch, size_t index)
{
    if (index >= batch->count)
        dn_fail(context, DN_INVALID_INPUT, "there is no world %zu; give one from 0 to %zu", index,
                batch->count - 1);
}

static void create_batch(dn_context *context, void *argument)
{
    transfer *call = argument;
    for (size_t i = 0; i < call->count; i++)
        check_world(context, call->worlds[i], call->worlds[0], i);
    dn_check_against_cpu(context, call->gpu, call->worlds, call->count, &call->trial);
    dn_batch_build(context, call->gpu, call->worlds, call->count, &call->batch);
    call->batch->sample = dn_world_copy(context, call->worlds[0]);
    dn_pool_keep(context, &call->batch->sample->pool);
}

dn_status dn_gpu_batch_create(dn_gpu *gpu, dn_world *const *worlds, size_t count, const dn_run_def *run,
                              dn_gpu_batch **batch, dn_error *error)
{
    if (batch)
        *batch = NULL;
    if (!batch || !worlds || count < 1 || count > INT32_MAX)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_gpu_batch_create needs from 1 to %d worlds, and a place for the result",
                            INT32_MAX);
    transfer call = {.gpu = gpu, .worlds = worlds, .count = count};
    dn_status status = dn_gpu_run(gpu, run, create_batch, &call, error);
    dn_gpu_batch_destroy(call.trial);
    if (status == DN_OK)
        *batch = call.batch;
    else
        dn_gpu_batch_destroy(call.batch);
    return status;
}

static void set_worlds(dn_context *context, void *argument)
{
    const transfer *call = argument;
    dn_refuse_capture(context, call->batch->gpu, call->stream, "the making of worlds with new values");
    for (size_t i = 0; i < call->count; i++) {
        check_index(context, call->batch, call->indices[i]);
        check_world(context, call->worlds[i], call->batch->sample, call->indices[i]);
    }
    dn_batch_upload(context, call->batch, call->indices, call->worlds, call->count, call->stream);
}

dn_status dn_gpu_batch_set_worlds(dn_gpu_batch *batch, const size_t *indices, dn_world *const *worlds,
                                  size_t count, const dn_run_def *run, void *stream, dn_error *error)
{
    if (count > 0 && (!indices || !worlds))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_gpu_batch_set_worlds needs the worlds, and an index for each");
    transfer call = {.batch = batch, .indices = indices, .worlds = worlds, .count = count, .stream = stream};
    return dn_gpu_run(batch ? batch->gpu : NULL, run, set_worlds, &call, error);
}

static void get_world(dn_context *context, void *argument)
{
    transfer *call = argument;
    dn_refuse_capture(context, call->batch->gpu, call->stream, "a copy to the host");
    check_index(context, call->batch, *call->indices);
    call->copy = dn_batch_download(context, call->batch, *call->indices, call->stream);
    dn_pool_keep(context, &call->copy->pool);
}

dn_status dn_gpu_batch_get_world(dn_gpu_batch *batch, size_t index, const dn_run_def *run, void *stream,
                                 dn_world **world, dn_error *error)
{
    if (!world)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_gpu_batch_get_world needs a place for the result");
    transfer call = {.batch = batch, .indices = &index, .stream = stream};
    dn_status status = dn_gpu_run(batch ? batch->gpu : NULL, run, get_world, &call, error);
    *world = call.copy;
    return status;
}
