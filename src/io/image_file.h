#ifndef DN_IO_IMAGE_FILE_H
#define DN_IO_IMAGE_FILE_H

#include "base/context.h"
#include "task/image.h"

/* A PNG or a JPEG. The pixels live in the context. */
dn_image dn_image_read(dn_context *context, const char *path);

#endif
