#include "formats/task/task_file.h"

#include "formats/text/json_out.h"
#include "formats/text/names.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TASK_VERSION = 1
};

/* Returns the index among `names` of the node's only key. The first name is that of no kind. */
static int read_kind(dn_json_node node, const char *const *names, int count, const char *remedy)
{
    if (!node.value)
        dn_json_fail(node, "missing; %s", remedy);
    dn_json_keys kinds = {0};
    int chosen = 0, found = 0;
    for (int kind = 1; kind < count; kind++) {
        DN_PUSH(node.context, kinds, names[kind]);
        if (dn_json_member(node, names[kind]).value) {
            chosen = kind;
            found++;
        }
    }
    dn_json_refuse_other_keys(node, &kinds);
    if (found != 1)
        dn_json_fail(node, "%s", remedy);
    return chosen;
}

/* `keys` are those that the object may have besides the table's. */
static void read_table(dn_json_node node, dn_json_keys keys, dn_table table, dn_settings *settings)
{
    dn_json_allow(node.context, &keys, table);
    dn_json_refuse_other_keys(node, &keys);
    dn_json_read_settings(node, table, settings);
}

static dn_region read_region(dn_json_node node)
{
    const char *names[DN_REGION_KINDS];
    for (int kind = 0; kind < DN_REGION_KINDS; kind++)
        names[kind] = dn_region_name((dn_region_kind)kind);
    dn_region region = {
        .kind = (dn_region_kind)read_kind(
            node, names, DN_REGION_KINDS,
            "give exactly one of \"part\", \"box\" and \"sphere\", as in {\"part\": \"handle\"}")};
    dn_json_node body = dn_json_member(node, names[region.kind]);
    if (region.kind == DN_REGION_PART)
        region.part = dn_json_text(body);
    else
        read_table(body, (dn_json_keys){0}, dn_region_table(region.kind), &region.shape);
    return region;
}

/* The path is relative to the task file. It is made absolute, so that the task can be written elsewhere. */
static const char *partner_path(dn_json_node node)
{
    const char *name = dn_json_text(node);
    char whole[PATH_MAX];
    int folder = name[0] == '/' ? 0 : dn_folder_length(node.path);
    char *path = dn_format(node.context, "%.*s%s", folder, node.path, name);
    struct stat status;
    for (char *c = stat(path, &status) == 0 ? NULL : strchr(path + folder, '\\'); c; c = strchr(c, '\\'))
        *c = '/';
    if (!realpath(path, whole))
        dn_json_fail(node, "cannot find %s; give a path from the task file's folder",
                     dn_name_as_label(node.context, path));
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        dn_json_fail(node, "\"%s\" is a folder; give the path of a mesh file",
                     dn_name_as_label(node.context, name));
    return dn_format(node.context, "%s", whole);
}

static dn_task_shape read_shape(dn_json_node node)
{
    const char *names[DN_TASK_SHAPE_KINDS];
    for (int kind = 0; kind < DN_TASK_SHAPE_KINDS; kind++)
        names[kind] = dn_task_shape_name((dn_task_shape_kind)kind);
    dn_task_shape shape = {.kind = (dn_task_shape_kind)read_kind(
                               node, names, DN_TASK_SHAPE_KINDS,
                               "give exactly one of \"sphere\", \"box\", \"cylinder\", \"capsule\" and "
                               "\"mesh\", as in {\"sphere\": {\"diameter\": \"40mm\"}}")};
    dn_json_node body = dn_json_member(node, names[shape.kind]);
    dn_json_keys keys = {0};
    if (shape.kind == DN_TASK_SHAPE_MESH) {
        shape.file = partner_path(json_is_string(body.value) ? body : dn_json_member(body, "file"));
        if (json_is_string(body.value))
            return shape;
        DN_PUSH(node.context, keys, "file");
    }
    read_table(body, keys, dn_task_shape_table(shape.kind), &shape.settings);
    return shape;
}

static dn_interaction read_interaction(dn_json_node node)
{
    const char *kinds[DN_INTERACTION_KINDS];
    for (int kind = 0; kind < DN_INTERACTION_KINDS; kind++)
        kinds[kind] = dn_interaction_name((dn_interaction_kind)kind);
    dn_interaction_kind kind =
        (dn_interaction_kind)dn_json_choose(dn_json_member(node, "kind"), kinds, DN_INTERACTION_KINDS);
    dn_interaction interaction = {.kind = kind};

    dn_json_keys keys = {0};
    DN_PUSH(node.context, keys, "kind");
    DN_PUSH(node.context, keys, "why");
    if (dn_interaction_has_region(kind))
        DN_PUSH(node.context, keys, "region");
    if (dn_interaction_has_shape(kind))
        DN_PUSH(node.context, keys, "shape");
    if (kind == DN_INTERACTION_INSERT)
        DN_PUSH(node.context, keys, "blocks");
    read_table(node, keys, dn_interaction_table(kind), &interaction.settings);

    dn_json_node region = dn_json_member(node, "region"), blocks = dn_json_member(node, "blocks"),
                 why = dn_json_member(node, "why");
    if (dn_interaction_has_region(kind) && (region.value || kind != DN_INTERACTION_ENVELOPE))
        interaction.region = read_region(region);
    if (dn_interaction_has_shape(kind))
        interaction.shape = read_shape(dn_json_member(node, "shape"));
    if (blocks.value)
        interaction.blocks = read_shape(blocks);
    interaction.why = why.value ? dn_json_text(why) : NULL;
    return interaction;
}

const dn_list_limit dn_task_list_limits[] = {{"interactions", DN_MAX_INTERACTIONS}, {NULL, 0}};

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
    DN_PUSH(context, keys, "notes");
    dn_json_refuse_other_keys(root, &keys);

    dn_task task = {0};
    for (int section = 0; section < DN_TASK_SECTIONS; section++)
        dn_json_read_settings(root, dn_task_table((dn_task_section)section), &task.sections[section]);
    if (dn_task_states(&task, DN_TASK_MASS, "mass") && dn_task_states(&task, DN_TASK_MASS, "density"))
        dn_json_fail(root, "\"mass\" and \"density\" are both given; keep one");

    dn_json_node list = dn_json_member(root, "interactions");
    if (dn_json_length(list) > DN_MAX_INTERACTIONS)
        dn_json_fail_as(list, DN_LIMIT_EXCEEDED,
                        dn_format(list.context, "%d are over the limit of %d; join neighbouring regions",
                                  dn_json_length(list), DN_MAX_INTERACTIONS));
    for (int i = 0; i < dn_json_length(list); i++)
        DN_PUSH(context, task.interactions, read_interaction(dn_json_element(list, i)));
    dn_json_node notes = dn_json_member(root, "notes");
    for (int i = 0; i < dn_json_length(notes); i++)
        DN_PUSH(context, task.notes, dn_json_text(dn_json_element(notes, i)));
    return task;
}

static void put_region(dn_json_out *json, const dn_region *region)
{
    if (region->kind == DN_REGION_NONE)
        return;
    dn_json_open(json, "region", '{');
    if (region->kind == DN_REGION_PART) {
        dn_json_string(json, dn_region_name(region->kind), region->part);
    } else {
        dn_json_open(json, dn_region_name(region->kind), '{');
        dn_json_settings(json, dn_region_table(region->kind), &region->shape);
        dn_json_close(json, '}');
    }
    dn_json_close(json, '}');
}

/* Writes only what is stated, since a rod without a rotation lies along its travel. */
static void put_shape(dn_json_out *json, const char *key, const dn_task_shape *shape)
{
    if (shape->kind == DN_TASK_SHAPE_NONE)
        return;
    dn_json_open(json, key, '{');
    dn_json_open(json, dn_task_shape_name(shape->kind), '{');
    if (shape->file)
        dn_json_string(json, "file", shape->file);
    dn_table table = dn_task_shape_table(shape->kind);
    for (int row = 0; row < table.count; row++)
        if (shape->settings.at[row].stated)
            dn_json_setting(json, &table.rows[row], &shape->settings.at[row]);
    dn_json_close(json, '}');
    dn_json_close(json, '}');
}

static void put_interaction(dn_json_out *json, const dn_interaction *interaction)
{
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "kind", dn_interaction_name(interaction->kind));
    if (interaction->why)
        dn_json_string(json, "why", interaction->why);
    put_region(json, &interaction->region);
    put_shape(json, "shape", &interaction->shape);
    dn_json_settings(json, dn_interaction_table(interaction->kind), &interaction->settings);
    put_shape(json, "blocks", &interaction->blocks);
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
    for (int i = 0; i < task->interactions.count; i++)
        put_interaction(&json, &task->interactions.items[i]);
    dn_json_close(&json, ']');
    dn_json_strings(&json, "notes", task->notes.items, task->notes.count);
    dn_json_close(&json, '}');
}
