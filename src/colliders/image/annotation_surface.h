/* Back-projects an annotation onto the mesh, and covers the points with oriented bounding boxes. Lengths are
 * in metres. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_SURFACE_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_SURFACE_H

#include "colliders/image/annotation.h"

/* Appends points of the surface under the pixels, and of its hidden side where it is thin. */
void dn_mark_surface(dn_context *context, const dn_sight *sight, dn_mask pixels, dn_point_list *points);

typedef struct dn_marked_box {
    vec3 centre, size;
    mat3 axes;
} dn_marked_box;

typedef DN_LIST(dn_marked_box) dn_marked_boxes;

/* Up to `most` boxes that hold the points with `margin` to spare. Reorders the points. */
dn_marked_boxes dn_box_points(dn_context *context, dn_point_list points, double margin, int most);

bool dn_boxes_hold(const dn_marked_boxes *boxes, vec3 point, double margin);

#endif
