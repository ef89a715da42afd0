/* Draws numbered badges on an opaque image. */
#ifndef DN_REPORT_CANVAS_H
#define DN_REPORT_CANVAS_H

#include "colliders/parts/image.h"
#include "core/math/vec3.h"

enum {
    DN_BADGE_RADIUS = 15 /* pixels */
};

/* Points are in pixels, and colours from 0 to 255. What falls outside the image is left out. */
void dn_draw_line(dn_image *image, vec3 from, vec3 to);
void dn_draw_badge(dn_image *image, vec3 at, int number, vec3 colour);

#endif
