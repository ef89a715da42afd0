/* Builds interactions, regions and shapes as a user would state them. */
#include "colliders/task/plan.h"

#include "core/base/assert.h"

/* Sizes are stated in millimetres and positions in metres, both to a micrometre. */
static void set_parameter(dn_table table, dn_settings *settings, const char *name, const double *values)
{
    int row = dn_table_find(table, name);
    DN_ASSERT(row >= 0);
    const dn_parameter *parameter = &table.rows[row];
    dn_setting *setting = &settings->at[row];
    bool is_size = parameter->type == DN_PARAMETER_LENGTH && parameter->low >= 0;
    setting->stated = true;
    for (int i = 0; i < dn_parameter_count(parameter); i++) {
        double millionths = round(values[i] * 1e6) + 0.0;
        setting->numbers[i] = is_size ? dn_max(millionths, parameter->low > 0) / 1e3 : millionths / 1e6;
        setting->units[i] = is_size ? DN_MILLIMETRES : DN_METRES;
    }
}

static void set_rotation(dn_table table, dn_settings *settings, const mat3 *axes)
{
    mat3 rotation = {{axes->axis[0], axes->axis[1], v3_cross(axes->axis[0], axes->axis[1])}};
    vec3 angles = m3_to_degrees(&rotation);
    for (int i = 0; i < 3; i++)
        angles.at[i] = round(angles.at[i] * 1e3) / 1e3;
    set_parameter(table, settings, "rotation", angles.at);
}

dn_interaction *dn_plan_add(dn_context *context, dn_plan *plan, dn_interaction_kind kind, const char *why)
{
    DN_PUSH(context, plan->interactions, (dn_interaction){.kind = kind, .why = why});
    return &plan->interactions.items[plan->interactions.count - 1];
}

void dn_plan_set(dn_interaction *interaction, const char *name, double value)
{
    dn_plan_set_vector(interaction, name, v3(value, 0, 0));
}

void dn_plan_set_vector(dn_interaction *interaction, const char *name, vec3 value)
{
    set_parameter(dn_interaction_table(interaction->kind), &interaction->settings, name, value.at);
}

dn_region dn_plan_part_region(const char *pattern)
{
    return (dn_region){.kind = DN_REGION_PART, .part = pattern};
}

dn_region dn_plan_box_region(vec3 centre, vec3 size, const mat3 *axes)
{
    dn_region region = {.kind = DN_REGION_BOX};
    set_parameter(dn_region_table(region.kind), &region.shape, "centre", centre.at);
    set_parameter(dn_region_table(region.kind), &region.shape, "size", size.at);
    set_rotation(dn_region_table(region.kind), &region.shape, axes);
    return region;
}

dn_task_shape dn_plan_sphere(double diameter)
{
    dn_task_shape shape = {.kind = DN_TASK_SHAPE_SPHERE};
    set_parameter(dn_task_shape_table(shape.kind), &shape.settings, "diameter", v3(diameter, 0, 0).at);
    return shape;
}

dn_task_shape dn_plan_box(vec3 size, const mat3 *axes)
{
    dn_task_shape shape = {.kind = DN_TASK_SHAPE_BOX};
    set_parameter(dn_task_shape_table(shape.kind), &shape.settings, "size", size.at);
    set_rotation(dn_task_shape_table(shape.kind), &shape.settings, axes);
    return shape;
}

dn_task_shape dn_plan_rod(dn_task_shape_kind kind, double diameter, double length, const vec3 *axis)
{
    dn_task_shape shape = {.kind = kind};
    set_parameter(dn_task_shape_table(kind), &shape.settings, "diameter", v3(diameter, 0, 0).at);
    set_parameter(dn_task_shape_table(kind), &shape.settings, "length", v3(length, 0, 0).at);
    if (axis) {
        mat3 axes = m3_with_z(*axis);
        set_rotation(dn_task_shape_table(kind), &shape.settings, &axes);
    }
    return shape;
}
