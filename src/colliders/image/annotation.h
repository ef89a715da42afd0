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

/* The way of a ball that is clear of the mesh. */
typedef struct dn_passage {
    vec3 from, to;
    double diameter;
    const char *name; /* of the part; NULL for a gap that is only seen */
    bool is_hollow;   /* it ends on a container's floor */
} dn_passage;

typedef DN_LIST(dn_passage) dn_passages;

/* Appends the openings that the mark means, unless they are listed already, and sets their pixels in
 * `taken`. Returns how many it means. */
int dn_mark_openings(dn_context *context, const dn_sight *sight, const dn_annotation *mark, dn_mask taken,
                     dn_passages *passages);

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
