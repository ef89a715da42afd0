/* Finds the openings that an annotation selects. Lengths are in metres. */
#ifndef DN_COLLIDERS_IMAGE_ANNOTATION_OPENING_H
#define DN_COLLIDERS_IMAGE_ANNOTATION_OPENING_H

#include "colliders/image/annotation.h"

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

#endif
