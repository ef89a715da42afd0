/* Tells a user's paint from the object's own colours. */
#ifndef DN_COLLIDERS_IMAGE_PAINT_H
#define DN_COLLIDERS_IMAGE_PAINT_H

#include "colliders/image/background.h"

/* Returns the painted pixels of the foreground. */
dn_mask dn_find_paint(dn_context *context, const dn_image *image, dn_mask foreground, vec3 backdrop);

#endif
