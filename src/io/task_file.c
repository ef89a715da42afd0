#include "io/task_file.h"

#include "io/json_out.h"

enum {
    TASK_VERSION = 1
};

static dn_region read_region(dn_json_node node)
{
    static const char remedy[] =
        "give exactly one of \"part\", \"box\" and \"sphere\", as in {\"part\": \"handle\"}";
    dn_context *context = node.context;
    if (!node.value)
        dn_json_fail(node, "missing; %s", remedy);
    dn_json_keys kinds = {0};
    for (int kind = 0; kind < DN_REGION_KINDS; kind++)
        DN_PUSH(context, kinds, dn_region_name((dn_region_kind)kind));
    dn_json_refuse_other_keys(node, &kinds);

    dn_region region = {0};
    int found = 0;
    for (int kind = 0; kind < DN_REGION_KINDS; kind++) {
        if (dn_json_member(node, kinds.items[kind]).value) {
            region.kind = (dn_region_kind)kind;
            found++;
        }
    }
    if (found != 1)
        dn_json_fail(node, "%s", remedy);

    dn_json_node shape = dn_json_member(node, dn_region_name(region.kind));
    if (region.kind == DN_REGION_PART) {
        region.part = dn_json_text(shape);
        return region;
    }
    dn_json_keys keys = {0};
    dn_json_allow(context, &keys, dn_region_table(region.kind));
    dn_json_refuse_other_keys(shape, &keys);
    dn_json_read_settings(shape, dn_region_table(region.kind), &region.shape);
    return region;
}

static dn_interaction read_interaction(dn_json_node node)
{
    const char *kinds[DN_INTERACTION_KINDS];
    for (int kind = 0; kind < DN_INTERACTION_KINDS; kind++)
        kinds[kind] = dn_interaction_name((dn_interaction_kind)kind);
    dn_interaction interaction = {.kind = (dn_interaction_kind)dn_json_choose(dn_json_member(node, "kind"),
                                                                              kinds, DN_INTERACTION_KINDS)};

    dn_json_keys keys = {0};
    DN_PUSH(node.context, keys, "kind");
    DN_PUSH(node.context, keys, "region");
    dn_json_allow(node.context, &keys, dn_interaction_table(interaction.kind));
    dn_json_refuse_other_keys(node, &keys);
    interaction.region = read_region(dn_json_member(node, "region"));
    dn_json_read_settings(node, dn_interaction_table(interaction.kind), &interaction.settings);
    return interaction;
}

dn_task dn_task_from_json(dn_json_node root)
{
    dn_context *context = root.context;
    dn_json_check_version(root, TASK_VERSION);
    dn_json_keys keys = {0};
    DN_PUSH(context, keys, "version");
    DN_PUSH(context, keys, "generator");
    for (int section = 0; section < DN_TASK_SECTIONS; section++)
        dn_json_allow(context, &keys, dn_task_table((dn_task_section)section));
    DN_PUSH(context, keys, "interactions");
    dn_json_refuse_other_keys(root, &keys);

    dn_task task = {0};
    for (int section = 0; section < DN_TASK_SECTIONS; section++)
        dn_json_read_settings(root, dn_task_table((dn_task_section)section), &task.sections[section]);
    if (dn_task_states(&task, DN_TASK_MASS, "mass") && dn_task_states(&task, DN_TASK_MASS, "density"))
        dn_json_fail(root, "\"mass\" and \"density\" are both given; keep one");

    dn_json_node list = dn_json_member(root, "interactions");
    task.interaction_count = dn_json_length(list);
    task.interactions = DN_NEW(context, dn_interaction, task.interaction_count);
    for (int i = 0; i < task.interaction_count; i++)
        task.interactions[i] = read_interaction(dn_json_element(list, i));
    return task;
}

static void put_interaction(dn_json_out *json, const dn_interaction *interaction)
{
    const dn_region *region = &interaction->region;
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "kind", dn_interaction_name(interaction->kind));
    dn_json_open(json, "region", '{');
    if (region->kind == DN_REGION_PART) {
        dn_json_string(json, dn_region_name(region->kind), region->part);
    } else {
        dn_json_open(json, dn_region_name(region->kind), '{');
        dn_json_settings(json, dn_region_table(region->kind), &region->shape);
        dn_json_close(json, '}');
    }
    dn_json_close(json, '}');
    dn_json_settings(json, dn_interaction_table(interaction->kind), &interaction->settings);
    dn_json_close(json, '}');
}

void dn_put_task(dn_writer *out, const dn_task *task)
{
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, TASK_VERSION);
    dn_json_settings(&json, dn_task_table(DN_TASK_COLLIDE), &task->sections[DN_TASK_COLLIDE]);
    dn_json_settings(&json, dn_task_table(DN_TASK_SOURCE), &task->sections[DN_TASK_SOURCE]);
    dn_table mass_table = dn_task_table(DN_TASK_MASS);
    int row = dn_table_find(mass_table, dn_task_states(task, DN_TASK_MASS, "mass") ? "mass" : "density");
    dn_json_setting(&json, &mass_table.rows[row], &task->sections[DN_TASK_MASS].at[row]);
    dn_json_open(&json, "interactions", '[');
    for (int i = 0; i < task->interaction_count; i++)
        put_interaction(&json, &task->interactions[i]);
    dn_json_close(&json, ']');
    dn_json_close(&json, '}');
}
