/* The parameter table of each kind of shape. */
#include "colliders/task/shape.h"

#include "colliders/task/rows.h"

#define SIZE(key, field, text)                                                                               \
    DN_KEY(key, dn_task_shape_def, field, LENGTH), .unit = "m", .low = 1e-9, .high = DN_MAX_COORDINATE,      \
                                                   .required = true, .meaning = text

static const dn_parameter sphere_rows[] = {{SIZE("diameter", diameter, "The diameter of the sphere")}};

static const dn_parameter box_rows[] = {
    {SIZE("size", sides, "The whole length of each side"), .components = 3},
    DN_ROTATION_ROW(dn_task_shape_def),
};

static const dn_parameter rod_rows[] = {
    {SIZE("diameter", diameter, "The diameter")},
    {SIZE("length", length, "The whole length, a capsule's ends included")},
    DN_ROTATION_ROW(dn_task_shape_def),
};

static const dn_parameter mesh_rows[] = {DN_SOURCE_ROWS(dn_task_shape_def),
                                         DN_ROTATION_ROW(dn_task_shape_def)};

const char *dn_task_shape_name(dn_task_shape_kind kind)
{
    static const char *const names[DN_TASK_SHAPE_KINDS] = {"",         "sphere",  "box",
                                                           "cylinder", "capsule", "mesh"};
    return names[kind];
}

dn_table dn_task_shape_table(dn_task_shape_kind kind)
{
    const dn_table tables[DN_TASK_SHAPE_KINDS] = {{NULL, 0},          DN_TABLE(sphere_rows),
                                                  DN_TABLE(box_rows), DN_TABLE(rod_rows),
                                                  DN_TABLE(rod_rows), DN_TABLE(mesh_rows)};
    return tables[kind];
}

dn_task_shape_def dn_task_shape_resolve(const dn_task_shape *shape, double reference)
{
    dn_task_shape_def def = {0};
    dn_table_apply(dn_task_shape_table(shape->kind), &shape->settings, reference, &def);
    return def;
}
