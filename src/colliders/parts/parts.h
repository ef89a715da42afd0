/* Part segmentation: the functional parts of an object, detected from its geometry alone. Lengths are in
 * metres, in the mesh's coordinates. */
#ifndef DN_COLLIDERS_PARTS_PARTS_H
#define DN_COLLIDERS_PARTS_PARTS_H

#include <dunnage/parts.h>

#include "core/geometry/mesh.h"
#include "core/geometry/packed.h"
#include "core/math/mat3.h"

#define DN_PART_KINDS (DN_PART_FACE + 1)

/* The free space of a loop, container, hole or slot. */
typedef struct dn_opening {
    vec3 mouth;    /* centre of the entrance */
    vec3 along;    /* unit direction of `length`, at right angles to the part's direction */
    double width;  /* the largest ball that goes from the mouth to the full depth; good to 0.5% in a bore */
    double length; /* at least `width` */
    double depth;  /* from the mouth against the direction, to the floor or the far side */
    bool through;
} dn_opening;

typedef struct dn_part {
    dn_part_kind kind;
    const char *name;     /* the kind's for the main one of a kind, then as in "hole_2" */
    dn_indices triangles; /* ascending; parts may share some */
    vec3 centre, size;    /* oriented bounding box along `axes`, the longest side first */
    mat3 axes;
    vec3 direction; /* unit: out of an opening's mouth, out of a face, or along a handle or cluster */
    dn_opening opening;
} dn_part;

/* Sorted by kind, and within a kind the main one first. */
typedef DN_LIST(dn_part) dn_parts;

/* Returns "handle", "loop", "container", "hole", "slot", "cluster" or "face". */
const char *dn_part_kind_name(dn_part_kind kind);

/* The parts live in the context. */
dn_parts dn_find_parts(dn_context *context, const dn_mesh *mesh);

#endif
