/* Finds the openings that an annotation selects. Lengths are in metres. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_OPENING_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_OPENING_H

#include "colliders/image/annotation.h"

/* A collision-free path of a sphere. */
typedef struct dn_sphere_path {
    vec3 from, to;
    double diameter;
    const char *name;   /* the part's name; NULL for a gap that is only seen */
    bool ends_on_floor; /* true for a container */
} dn_sphere_path;

typedef DN_LIST(dn_sphere_path) dn_sphere_paths;

/* Appends the openings that the annotation selects, unless they are listed already, and sets their pixels in
 * `taken`. Returns how many it selects. */
int dn_annotated_openings(dn_context *context, const dn_camera_view *view, const dn_annotation *annotation,
                          dn_mask taken, dn_sphere_paths *paths);

#endif
