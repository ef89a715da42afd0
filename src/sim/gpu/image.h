/* A world's relocatable image: all of its allocations in one block, with the dn_world first and its pointers
 * set for the destination. Worlds with films or meshed cartons have none. */
#ifndef DN_SIM_GPU_IMAGE_H
#define DN_SIM_GPU_IMAGE_H

#include "sim/dynamics/world.h"

/* Where a block was, and where it is in the image. */
typedef struct dn_extent {
    uintptr_t start;
    size_t offset;
} dn_extent;

size_t dn_image_size(const dn_world *world);

/* Fills `image`, for use at `address`, which is aligned as a block is. `extents` is scratch, with room for
 * each block of the world's pool. */
void dn_image_write(const dn_world *world, void *image, uintptr_t address, dn_extent *extents);

/* Turns a block of the context into a world. The block holds an image that was written for `address`. */
dn_world *dn_image_open(dn_context *context, void *block, uintptr_t address);

dn_world *dn_world_copy(dn_context *context, const dn_world *world);

#endif
