/* Draws numbered badges on an opaque image, and writes it as a PNG. */
#ifndef DN_REPORT_CANVAS_H
#define DN_REPORT_CANVAS_H

#include "colliders/parts/image.h"
#include "core/math/vec3.h"
#include "formats/output/output.h"

enum {
    DN_BADGE_RADIUS = 15 /* pixels */
};

/* Points are in pixels, and colours from 0 to 255. What falls outside the image is left out. */
void dn_draw_line(dn_image *image, vec3 from, vec3 to);
void dn_draw_badge(dn_image *image, vec3 at, int number, vec3 colour);

/* Carries our mark, so that a later run may replace it. The name must outlive the commit. */
void dn_output_add_png(dn_context *context, dn_output *output, const char *name, const dn_image *image);

#endif
