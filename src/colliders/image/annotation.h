/* What each patch of paint means on the mesh. Points and lengths are in metres. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_H

#include "colliders/parts/mask.h"
#include "colliders/parts/raster.h"
#include "colliders/task/subject.h"

typedef struct dn_annotation {
    dn_mask paint;
    dn_mask area; /* the paint, and all that it rings */
    bool is_ring;
    int paint_count, area_count;
    vec3 middle; /* pixels */
} dn_annotation;

typedef DN_LIST(dn_annotation) dn_marks;

/* The largest first, up to `most`. `total` is how many there are. */
dn_marks dn_find_marks(dn_context *context, dn_mask paint, int most, int *total);

/* The figure as one camera sees it, on the marks' pixels. */
typedef struct dn_sight {
    dn_subject *subject;
    const dn_render_mesh *figure;
    dn_camera camera;
    dn_raster raster;
} dn_sight;

#endif
