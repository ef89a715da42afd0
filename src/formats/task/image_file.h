/* Reads an image file with stb_image, and applies its Exif orientation. */
#ifndef DN_FORMATS_TASK_IMAGE_FILE_H
#define DN_FORMATS_TASK_IMAGE_FILE_H

#include "colliders/parts/image.h"
#include "core/base/context.h"

/* Reads a PNG or a JPEG. The pixels live in the context. */
dn_image dn_image_read(dn_context *context, const char *path);

/* Takes a caller's pixels, within the same limits. */
dn_image dn_image_copy(dn_context *context, const char *name, const uint8_t *pixels, int width, int height);

#endif
