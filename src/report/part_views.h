/* An object's found parts as a numbered list and as pictures that show the numbers. It is plain data, with no
 * files, for a person or a vision model to choose parts from. */
#ifndef DN_REPORT_PART_VIEWS_H
#define DN_REPORT_PART_VIEWS_H

#include "colliders/parts/image.h"
#include "colliders/parts/parts.h"

enum {
    DN_PART_VIEWS = 6
};

typedef struct dn_numbered_part {
    int number; /* from 1 */
    const dn_part *part;
    const char *region; /* what a task's "part" must say to mean it */
    vec3 colour;        /* 0 to 255 */
} dn_numbered_part;

typedef struct dn_view_label {
    int number;
    int x, y; /* a pixel on the part or in its opening, from the top left */
} dn_view_label;

typedef struct dn_part_view {
    const char *name;
    vec3 from; /* unit, from the object toward the camera, which is orthographic */
    dn_image image;
    DN_LIST(dn_view_label) labels; /* of the parts that show */
} dn_part_view;

/* All of it lives in the context. */
typedef struct dn_part_catalogue {
    DN_LIST(dn_numbered_part) parts;
    dn_part_view views[DN_PART_VIEWS];
    int view_count; /* 0 unless they were asked for */
} dn_part_catalogue;

dn_part_catalogue dn_catalogue_parts(dn_context *context, const dn_mesh *mesh, const dn_parts *parts,
                                     bool with_views);

const char *dn_part_view_name(int index);

#endif
