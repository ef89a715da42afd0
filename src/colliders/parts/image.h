/* An 8-bit RGBA image. */
#ifndef DN_COLLIDERS_PARTS_IMAGE_H
#define DN_COLLIDERS_PARTS_IMAGE_H

#include <stdint.h>

typedef struct dn_image {
    int width, height;
    uint8_t (*pixels)[4]; /* red, green, blue, alpha; row by row from the top */
} dn_image;

#endif
