/* Foreground segmentation against a plain or transparent background. */
#ifndef DN_COLLIDERS_IMAGE_BACKGROUND_H
#define DN_COLLIDERS_IMAGE_BACKGROUND_H

#include "colliders/parts/image.h"
#include "colliders/parts/mask.h"
#include "core/math/vec3.h"

typedef struct dn_foreground {
    dn_mask mask;
    dn_mask unshadowed;   /* the mask without what may be a soft shadow */
    dn_mask maybe_shadow; /* pixels of that shadow's colour, wherever they are */
    vec3 backdrop;        /* its colour in the middle, 0 to 255; black if it is transparent */
} dn_foreground;

static inline vec3 dn_image_colour(const dn_image *image, int pixel)
{
    return v3(image->pixels[pixel][0], image->pixels[pixel][1], image->pixels[pixel][2]);
}

dn_foreground dn_find_foreground(dn_context *context, const dn_image *image);
void dn_foreground_release(dn_context *context, dn_foreground *foreground);

#endif
