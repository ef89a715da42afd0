#include "task/task.h"

#include "geometry/mesh.h"

#include <stdio.h>

static const char *const unit_names[] = {"auto", "m", "cm", "mm", "in", NULL};
static const char *const axis_names[] = {"auto", "x", "y", "z", NULL};

static const dn_parameter source_rows[] = {
    {DN_FIELD(dn_source_def, units, CHOICE), .choices = unit_names, .automatic = "the format's own, or m",
     .meaning = "The unit of the mesh file"},
    {DN_FIELD(dn_source_def, up, CHOICE), .choices = axis_names, .automatic = "the format's own, or z",
     .meaning = "The file's axis to turn to z; z leaves the axes as they are"},
};

static const dn_parameter mass_rows[] = {
    {DN_FIELD(dn_mass_def, mass, NUMBER), .unit = "kg", .initial = {DN_AUTO}, .low = 1e-12, .high = 1e12,
     .automatic = "from the density", .meaning = "The mass of the object"},
    {DN_FIELD(dn_mass_def, density, NUMBER), .unit = "kg/m3", .initial = {1000}, .low = 1e-3, .high = 1e6,
     .meaning = "The density of the solid, if no mass is given"},
};

dn_table dn_task_table(dn_task_section section)
{
    const dn_table tables[DN_TASK_SECTIONS] = {dn_collide_table(), DN_TABLE(source_rows),
                                               DN_TABLE(mass_rows)};
    return tables[section];
}

dn_table dn_interaction_table(dn_interaction_kind kind)
{
    const dn_table tables[DN_INTERACTION_KINDS] = {dn_zone_table()};
    return tables[kind];
}

const char *dn_interaction_name(dn_interaction_kind kind)
{
    static const char *const names[DN_INTERACTION_KINDS] = {"region"};
    return names[kind];
}

bool dn_task_states(const dn_task *task, dn_task_section section, const char *name)
{
    dn_table table = dn_task_table(section);
    int row = dn_table_find(table, name);
    const dn_setting *setting = &task->sections[section].at[row];
    return setting->stated &&
           !(table.rows[row].automatic && setting->numbers[0] == table.rows[row].initial[0]);
}

void dn_task_override(dn_task *task, const dn_task *overrides)
{
    if (dn_task_states(overrides, DN_TASK_MASS, "mass") || dn_task_states(overrides, DN_TASK_MASS, "density"))
        task->sections[DN_TASK_MASS] = overrides->sections[DN_TASK_MASS];
    for (int section = 0; section < DN_TASK_SECTIONS; section++)
        for (int row = 0; row < DN_MAX_PARAMETERS; row++)
            if (overrides->sections[section].at[row].stated)
                task->sections[section].at[row] = overrides->sections[section].at[row];
}

static void fill(const dn_task *task, dn_task_section section, double reference, void *def)
{
    dn_table_set_defaults(dn_task_table(section), def);
    dn_table_apply(dn_task_table(section), &task->sections[section], reference, def);
}

dn_source_def dn_task_source(const dn_task *task)
{
    dn_source_def def = {0};
    fill(task, DN_TASK_SOURCE, 0, &def);
    return def;
}

dn_mass_def dn_task_mass(const dn_task *task)
{
    dn_mass_def def = {0};
    fill(task, DN_TASK_MASS, 0, &def);
    return def;
}

dn_collide_def dn_task_collide_def(dn_context *context, const dn_task *task, const dn_mesh *mesh)
{
    double longest_side = dn_box_longest_side(mesh->box);
    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    fill(task, DN_TASK_COLLIDE, longest_side, &def);

    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, task->interaction_count);
    for (int i = 0; i < task->interaction_count; i++) {
        const dn_interaction *interaction = &task->interactions[i];
        char place[48];
        snprintf(place, sizeof place, "the task's interactions[%d]", i);
        dn_zone_def *zone = dn_region_zone(context, &interaction->region, mesh, place);
        dn_table_apply(dn_zone_table(), &interaction->settings, longest_side, zone);
        zones[i] = zone;
    }
    def.zones = zones;
    def.zone_count = (size_t)task->interaction_count;
    return def;
}

bool dn_zone_is_kept(dn_context *context, const dn_collider *collider, const dn_mesh *mesh,
                     const dn_zone_def *zone, const dn_grade *whole, const dn_run_def *run)
{
    if (whole->passed)
        return true;
    dn_zone_def alone = *zone;
    if (alone.tolerance == DN_AUTO)
        alone.tolerance = whole->tolerance;
    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    /* Outside the zone, allow more than any error that there is. */
    def.tolerance = def.inward = dn_box_longest_side(mesh->box) + 2 * (whole->excess + whole->missing);
    def.zones = (const dn_zone_def *[]){&alone};
    def.zone_count = 1;
    dn_grade grade = {.size = sizeof grade};
    dn_error error;
    if (dn_collider_check(collider, mesh, &def, run, &grade, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    return grade.passed;
}
