/* A world's image: all of its blocks in one, with the dn_world first, and its pointers set for where that one
 * will lie. It is for worlds without films or shells. */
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

/* Makes a world of a block of the context, which holds an image that was for `address`. */
dn_world *dn_image_open(dn_context *context, void *block, uintptr_t address);

dn_world *dn_world_copy(dn_context *context, const dn_world *world);

#endif
