/* Uploads worlds to a GPU, downloads them, and launches kernels on them. */
#include "sim/gpu/batch.h"

#include "sim/gpu/image.h"
#include "sim/gpu/request.h"

enum {
    WARP_THREADS = 32
};

static void release_block(dn_gpu *gpu, dn_device_block *block)
{
    dn_gpu_release(gpu, dn_device_pointer(block->address));
    *block = (dn_device_block){0};
}

static void reserve(dn_context *context, dn_gpu *gpu, dn_device_block *block, size_t bytes)
{
    if (block->capacity >= bytes)
        return;
    release_block(gpu, block);
    dn_device_address address = 0;
    DN_DRIVER(context, gpu, cuMemAlloc, &address, bytes);
    *block = (dn_device_block){address, bytes};
}

void dn_batch_upload(dn_context *context, dn_gpu_batch *batch, const size_t *indices, dn_world *const *worlds,
                     size_t count, void *stream)
{
    dn_gpu *gpu = batch->gpu;
    size_t largest = 0;
    int max_blocks = 0;
    for (size_t i = 0; i < count; i++) {
        dn_device_world *slot = &batch->worlds[indices ? indices[i] : i];
        size_t size = dn_image_size(worlds[i]);
        largest = size > largest ? size : largest;
        max_blocks = worlds[i]->pool.count > max_blocks ? worlds[i]->pool.count : max_blocks;
        if (size > slot->block.capacity)
            reserve(context, gpu, &slot->larger, size);
        dn_poll(context);
    }
    void *image = dn_allocate(context, largest, 1);
    dn_extent *extents = DN_NEW(context, dn_extent, max_blocks);
    for (size_t i = 0; i < count; i++) {
        size_t index = indices ? indices[i] : i;
        dn_device_world *slot = &batch->worlds[index];
        if (slot->larger.capacity > slot->block.capacity) {
            DN_DRIVER(context, gpu, cuStreamSynchronize, stream);
            release_block(gpu, &slot->block);
            slot->block = slot->larger;
            slot->larger = (dn_device_block){0};
            DN_DRIVER(context, gpu, cuMemcpyHtoDAsync,
                      batch->table.address + index * sizeof(dn_device_address), &slot->block.address,
                      sizeof(dn_device_address), stream);
        }
        slot->size = dn_image_size(worlds[i]);
        dn_image_write(worlds[i], image, slot->block.address, extents);
        /* A copy from pageable memory has read it all when the call returns. */
        DN_DRIVER(context, gpu, cuMemcpyHtoDAsync, slot->block.address, image, slot->size, stream);
    }
    DN_DRIVER(context, gpu, cuStreamSynchronize, stream);
    dn_release(context, image);
    dn_release(context, extents);
}

void dn_batch_build(dn_context *context, dn_gpu *gpu, dn_world *const *worlds, size_t count,
                    dn_gpu_batch **built)
{
    dn_gpu_batch *batch = dn_allocate(context, 1, sizeof *batch + count * sizeof(dn_device_world));
    dn_keep(context, batch);
    *built = batch;
    batch->gpu = gpu;
    batch->count = count;
    reserve(context, gpu, &batch->table, count * sizeof(dn_device_address));
    reserve(context, gpu, &batch->staging, count * 2 * DN_MAX_COLUMNS * sizeof(double));
    dn_batch_upload(context, batch, NULL, worlds, count, NULL);
}

void dn_gpu_batch_destroy(dn_gpu_batch *batch)
{
    if (!batch)
        return;
    release_block(batch->gpu, &batch->table);
    release_block(batch->gpu, &batch->staging);
    for (size_t i = 0; i < batch->count; i++) {
        release_block(batch->gpu, &batch->worlds[i].block);
        release_block(batch->gpu, &batch->worlds[i].larger);
    }
    dn_world_destroy(batch->sample);
    dn_release_kept(batch);
}

dn_world *dn_batch_download(dn_context *context, const dn_gpu_batch *batch, size_t index, void *stream)
{
    const dn_device_world *slot = &batch->worlds[index];
    void *image = dn_allocate(context, slot->size, 1);
    DN_DRIVER(context, batch->gpu, cuMemcpyDtoHAsync, image, slot->block.address, slot->size, stream);
    DN_DRIVER(context, batch->gpu, cuStreamSynchronize, stream);
    return dn_image_open(context, image, slot->block.address);
}

void dn_batch_launch(dn_context *context, const dn_gpu_batch *batch, dn_cuda_kernel kernel, void *argument,
                     void *stream)
{
    dn_device_address table = batch->table.address;
    DN_DRIVER(context, batch->gpu, cuLaunchKernel, kernel, (unsigned)batch->count, 1, 1, WARP_THREADS, 1, 1,
              0, stream, (void *[]){&table, argument}, NULL);
}
