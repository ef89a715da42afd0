/* A task's top-level settings: their tables, defaults and overrides. */
#include "colliders/task/task.h"

#include "colliders/task/rows.h"
#include "core/base/assert.h"

static const dn_parameter source_rows[] = {DN_SOURCE_ROWS(dn_source_def)};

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

bool dn_task_states(const dn_task *task, dn_task_section section, const char *name)
{
    dn_table table = dn_task_table(section);
    int row = dn_table_find(table, name);
    DN_ASSERT(row >= 0);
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

dn_collide_def dn_task_collide_def(const dn_task *task, const dn_mesh *mesh)
{
    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    fill(task, DN_TASK_COLLIDE, dn_aabb_longest_side(mesh->box), &def);
    return def;
}
