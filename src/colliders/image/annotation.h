/* An annotation is one connected patch of paint on an image. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_H

#include "colliders/parts/mask.h"
#include "colliders/parts/raster.h"
#include "colliders/task/subject.h"

typedef struct dn_annotation {
    dn_mask paint;
    dn_mask area; /* the paint, and all that it encloses */
    bool is_ring;
    int paint_count, area_count;
    vec3 middle; /* pixels */
} dn_annotation;

typedef DN_LIST(dn_annotation) dn_annotations;

/* Returns up to `max_count` annotations, the largest first. `total` is how many there are. */
dn_annotations dn_find_annotations(dn_context *context, dn_mask paint, int max_count, int *total);

/* The mesh as one camera sees it, rendered on the annotations' pixels. */
typedef struct dn_camera_view {
    dn_subject *subject;
    const dn_render_mesh *model;
    dn_camera camera;
    dn_raster raster;
} dn_camera_view;

#endif
