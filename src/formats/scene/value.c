#include "formats/scene/value.h"

#include "core/base/assert.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"

#include <jansson.h>
#include <string.h>

enum {
    MAX_SHOWN_BYTES = 80 /* bytes */
};

static const char *shown_value(dn_json_node node)
{
    char text[MAX_SHOWN_BYTES + 1] = {0};
    size_t length = json_dumpb(node.value, text, MAX_SHOWN_BYTES, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (length == 0 || length > MAX_SHOWN_BYTES)
        return json_is_array(node.value)    ? "this list"
               : json_is_string(node.value) ? "this long text"
               : node.value                 ? "this value"
                                            : "null";
    /* Whole numbers are read as reals, which Jansson shows with ".0". */
    for (char *point = strstr(text, ".0"); point && !strchr(text, '"'); point = strstr(point + 1, ".0"))
        if (strchr(",]", point[2]))
            memmove(point, point + 2, strlen(point + 2) + 1);
    return dn_name_as_label(node.context, text);
}

/* Returns whether the node is what DN_COMPONENT_KEY describes. */
static bool has_components(dn_json_node node)
{
    const char *key = json_object_iter_key(json_object_iter(node.value));
    return key && key[0] == DN_COMPONENT_KEY[0];
}

void dn_scene_refuse(dn_json_node node, const char *wanted)
{
    if (has_components(node))
        dn_json_fail(node, "it has no such item to set; give %s", wanted);
    dn_json_fail(node, "%s will not do; give %s", shown_value(node), wanted);
}

int dn_scene_length(dn_json_node list, int max_count)
{
    if (list.value && !json_is_array(list.value))
        dn_scene_refuse(list, "a list, in [ ]");
    if (json_array_size(list.value) > (size_t)max_count)
        dn_json_fail_as(list, DN_LIMIT_EXCEEDED,
                        dn_format(list.context, "it has %zu items; give at most %d",
                                  json_array_size(list.value), max_count));
    return (int)json_array_size(list.value);
}

static const char *expectation(dn_context *context, const dn_parameter *parameter)
{
    char range[160];
    dn_parameter_describe_range(parameter, range, sizeof range);
    return dn_format(context, "%s%s",
                     parameter->type == DN_PARAMETER_LENGTH
                         ? dn_format(context,
                                     "a length %s (a bare number is in metres; text may end in m, cm, "
                                     "mm or in)",
                                     range)
                         : dn_parameter_expectation(context, parameter),
                     parameter->automatic ? ", or \"auto\"" : "");
}

static void read_component(dn_json_node node, const dn_parameter *parameter, int component, void *def)
{
    DN_ASSERT(component >= 0 && component < dn_parameter_count(parameter));
    const json_t *value = node.value;
    const char *text =
        json_is_boolean(value) ? json_is_true(value) ? "true" : "false" : json_string_value(value);
    dn_settings settings = {0};
    dn_setting *setting = &settings.at[0];
    if (text)
        dn_setting_from_text(node.context, parameter, text, 0, setting);
    else if (json_is_number(value))
        dn_setting_from_number(node.context, parameter, json_number_value(value), 0, setting);
    bool is_numeric = parameter->type != DN_PARAMETER_SWITCH && parameter->type != DN_PARAMETER_CHOICE;
    if (!setting->stated || setting->units[0] == DN_PERCENT)
        dn_scene_refuse(
            node,
            dn_format(node.context, "%s%s", expectation(node.context, parameter),
                      is_numeric && text && strchr(text, ',') ? ", with a decimal point and no comma" : ""));
    dn_parameter single = *parameter;
    single.components = 0;
    single.offset +=
        (size_t)component * (parameter->type == DN_PARAMETER_INTEGER ? sizeof(int) : sizeof(double));
    dn_table_apply((dn_table){&single, 1}, &settings, 0, def);
}

static void read_changed_components(dn_json_node node, const dn_parameter *parameter, void *def)
{
    for (void *at = json_object_iter(node.value); at; at = json_object_iter_next(node.value, at)) {
        const char *index = json_object_iter_key(at) + 1;
        dn_json_node component = {node.context, node.path,
                                  dn_format(node.context, "%s[%s]", node.place, index),
                                  json_object_iter_value(at)};
        if (parameter->components == 0)
            dn_json_fail(component, "it is a single value; leave out the index");
        if (index[0] < '0' || index[0] >= '0' + parameter->components || index[1])
            dn_json_fail(component, "there is no such item; give an index from 0 to %d",
                         parameter->components - 1);
        read_component(component, parameter, index[0] - '0', def);
    }
}

void dn_scene_read_value(dn_json_node node, const dn_parameter *parameter, void *def)
{
    if (!node.value)
        return;
    if (has_components(node)) {
        read_changed_components(node, parameter, def);
        return;
    }
    const char *text = json_string_value(node.value);
    bool is_automatic = parameter->automatic && text && strcmp(text, "auto") == 0;
    if (parameter->components == 0 || is_automatic) {
        for (int i = 0; i < dn_parameter_count(parameter); i++)
            read_component(node, parameter, i, def);
        return;
    }
    if (json_array_size(node.value) != (size_t)parameter->components)
        dn_scene_refuse(node, dn_format(node.context, "a list of %d values, each %s", parameter->components,
                                        expectation(node.context, parameter)));
    for (int i = 0; i < parameter->components; i++)
        read_component(dn_json_element(node, i), parameter, i, def);
}

void dn_scene_read_table(dn_json_node object, dn_table table, const char *const *others, void *def)
{
    if (!object.value)
        return;
    if (!json_is_object(object.value) || has_components(object))
        dn_scene_refuse(object, "an object, in { }");
    dn_json_keys keys = {0};
    dn_json_allow(object.context, &keys, table);
    for (; others && *others; others++)
        DN_PUSH(object.context, keys, *others);
    if (keys.count == 0 && json_object_size(object.value) > 0)
        dn_scene_refuse(object, "{}, since it takes no keys");
    dn_json_refuse_other_keys(object, &keys);
    for (int row = 0; row < table.count; row++)
        if (json_object_get(object.value, table.rows[row].name))
            dn_scene_read_value(dn_json_member(object, table.rows[row].name), &table.rows[row], def);
}

void dn_scene_read_preset(dn_json_node node, dn_table table, void *def)
{
    if (json_is_object(node.value))
        dn_scene_read_table(node, table, NULL, def);
    else
        dn_scene_read_value(node, &table.rows[dn_table_find(table, "preset")], def);
}

const char *dn_scene_read_reference(dn_json_node node, dn_texts names, const char *what)
{
    const char *name = dn_json_text(node);
    for (int i = 0; i < names.count; i++)
        if (strcmp(name, names.items[i]) == 0)
            return name;
    dn_scene_refuse(node, dn_format(node.context, "the name of %s; %s", what,
                                    dn_suggest(node.context, name, names.items, names.count)));
}

bool dn_scene_is_path_key(const char *key)
{
    static const char *const keys[] = {"hulls", "mesh", "trajectory", "file"};
    for (size_t i = 0; key && i < sizeof keys / sizeof keys[0]; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

char *dn_scene_read_path(const dn_scene_file *file, dn_json_node node)
{
    const char *given = dn_json_text(node), *scene = file->json.path;
    return dn_format(node.context, "%.*s%s", given[0] == '/' ? 0 : dn_folder_length(scene), scene, given);
}

void dn_scene_warn(dn_context *context, dn_scene_file *file, const char *text)
{
    dn_scene_warning **end = &file->warning_list;
    for (; *end; end = &(*end)->next)
        if (strcmp((*end)->text, text) == 0)
            return;
    dn_scene_warning *note = dn_allocate(context, 1, sizeof *note + strlen(text) + 1);
    memcpy(note->text, text, strlen(text) + 1);
    dn_keep(context, note);
    *end = note;
}
