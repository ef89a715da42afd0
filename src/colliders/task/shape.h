/* The shape of something that meets the object, as a user states it. */
#ifndef DN_COLLIDERS_TASK_SHAPE_H
#define DN_COLLIDERS_TASK_SHAPE_H

#include <dunnage/interaction.h>

#include "core/base/parameter.h"
#include "core/geometry/convex_parts.h"
#include "core/geometry/mesh.h"

#define DN_TASK_SHAPE_KINDS (DN_TASK_SHAPE_MESH + 1)

typedef struct dn_task_shape {
    dn_task_shape_kind kind;
    dn_settings settings; /* of dn_task_shape_table */
    const char *file;     /* path of a partner mesh */
    const dn_mesh *mesh;  /* once that is read */
    dn_point_lists hulls; /* in place of a mesh: a collider's vertices about the shape's centre, m */
    double hull_unit;     /* the longest side of that collider's mesh, m */
} dn_task_shape;

const char *dn_task_shape_name(dn_task_shape_kind kind);
dn_table dn_task_shape_table(dn_task_shape_kind kind);

/* Percentages are of `reference`, in metres. */
dn_task_shape_def dn_task_shape_resolve(const dn_task_shape *shape, double reference);

#endif
