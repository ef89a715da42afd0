/* The shape of something that meets the object, as a user states it. */
#ifndef DN_COLLIDERS_TASK_SHAPE_H
#define DN_COLLIDERS_TASK_SHAPE_H

#include "core/base/parameter.h"
#include "core/geometry/mesh.h"

typedef enum dn_task_shape_kind {
    DN_TASK_SHAPE_NONE,
    DN_TASK_SHAPE_SPHERE,
    DN_TASK_SHAPE_BOX,
    DN_TASK_SHAPE_CYLINDER,
    DN_TASK_SHAPE_CAPSULE,
    DN_TASK_SHAPE_MESH,
    DN_TASK_SHAPE_KINDS
} dn_task_shape_kind;

typedef struct dn_task_shape {
    dn_task_shape_kind kind;
    dn_settings settings; /* of dn_task_shape_table */
    const char *file;     /* path of a partner mesh */
    const dn_mesh *mesh;  /* once that is read */
} dn_task_shape;

typedef struct dn_task_shape_def {
    double diameter, length, size[3], rotation[3];
    int units, up; /* as in dn_source_def */
} dn_task_shape_def;

const char *dn_task_shape_name(dn_task_shape_kind kind);
dn_table dn_task_shape_table(dn_task_shape_kind kind);

/* Percentages are of `reference`, in metres. */
dn_task_shape_def dn_task_shape_resolve(const dn_task_shape *shape, double reference);

#endif
