/* Back-projects an annotation onto the mesh, and covers the points with oriented bounding boxes. Lengths are
 * in metres. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_SURFACE_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_SURFACE_H

#include "colliders/image/annotation.h"

/* Appends points of the surface under the pixels, and of its hidden side where it is thin. */
void dn_annotated_surface(dn_context *context, const dn_camera_view *view, dn_mask pixels,
                          dn_point_list *points);

typedef struct dn_oriented_box {
    vec3 centre, size;
    mat3 axes;
} dn_oriented_box;

typedef DN_LIST(dn_oriented_box) dn_oriented_boxes;

/* Returns up to `max_count` boxes that hold the points with `margin` to spare. Reorders the points. */
dn_oriented_boxes dn_cover_with_boxes(dn_context *context, dn_point_list points, double margin,
                                      int max_count);

bool dn_boxes_contain(const dn_oriented_boxes *boxes, vec3 point, double margin);

#endif
