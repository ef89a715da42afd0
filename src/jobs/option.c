#include "jobs/option.h"

#include <dunnage/task.h>

#include "colliders/task/task.h"
#include "formats/text/setting_text.h"

#include <string.h>

typedef struct public_list {
    void *items;
    size_t count;
} public_list;

void dn_option_replace(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    (void)context;
    *(const char **)((char *)def + option->offset) = text;
}

void dn_option_set_once(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    if (*(const char **)((char *)def + option->offset))
        dn_fail(context, DN_INVALID_INPUT, "%s is given 2 times; keep one",
                dn_option_flag(context, option->name));
    dn_option_replace(context, option, def, text);
}

void dn_option_append(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    dn_option_push(context, def, option->offset, (const void *)&text, sizeof text);
}

/* A def has no room for a capacity, so a list doubles at each power of two. The old block may be that of an
 * earlier call, and stays. */
void dn_option_push(dn_context *context, void *def, size_t offset, const void *item, size_t item_size)
{
    public_list list;
    memcpy(&list, (char *)def + offset, sizeof list);
    if ((list.count & (list.count - 1)) == 0) {
        void *grown = dn_allocate(context, 2 * list.count + 1, item_size);
        list.items = list.count > 0 ? memcpy(grown, list.items, list.count * item_size) : grown;
    }
    memcpy((char *)list.items + item_size * list.count++, item, item_size);
    memcpy((char *)def + offset, &list, sizeof list);
}

bool dn_option_at(const dn_option_set *set, size_t index, dn_option *option)
{
    for (int section = 0; set->takes_task_setting && section < DN_TASK_SECTIONS; section++) {
        dn_table table = dn_task_table((dn_task_section)section);
        for (const dn_parameter *row = table.rows; row < table.rows + table.count; row++) {
            *option = (dn_option){row->name, row, .is_task_setting = true};
            if (set->takes_task_setting(row->name) && index-- == 0)
                return true;
        }
    }
    for (const dn_text_option *text = set->texts; text && text->name; text++) {
        *option = (dn_option){text->name, .text = text};
        if (index-- == 0)
            return true;
    }
    dn_table table = set->table ? set->table() : (dn_table){0};
    if (index < (size_t)table.count)
        *option = (dn_option){table.rows[index].name, .parameter = &table.rows[index]};
    return index < (size_t)table.count;
}

const char *dn_option_flag(dn_context *context, const char *name)
{
    char *flag = dn_format(context, "--%s", name);
    for (char *c = strchr(flag, '_'); c; c = strchr(c, '_'))
        *c = '-';
    return flag;
}

void *dn_option_def(dn_context *context, const dn_option_set *set, const void *theirs, const char *kind)
{
    size_t *def = dn_allocate(context, 1, set->def_size);
    *def = set->def_size;
    dn_table table = set->table ? set->table() : (dn_table){0};
    dn_table_set_defaults(table, def);
    if (theirs)
        dn_adopt_def(context, def, theirs, "the ", kind);
    dn_require_valid(context, table, def, "");
    return def;
}

dn_setting dn_option_read(dn_context *context, const dn_parameter *parameter, const char *text)
{
    dn_setting setting = {0};
    int count = parameter->components;
    const char *fault = count == 0 ? dn_setting_from_text(context, parameter, text, 0, &setting) : NULL;
    for (int i = 0; i < count && !fault; i++) {
        size_t length = strcspn(text, ",");
        const char *component = dn_format(context, "%.*s", (int)length, text);
        fault = (text[length] == ',') != (i + 1 < count)
                    ? dn_format(context, "give %d values with commas between them", count)
                    : dn_setting_from_text(context, parameter, component, i, &setting);
        text += length + 1;
    }
    if (fault)
        dn_fail(context, DN_INVALID_INPUT, "%s: %s", dn_option_flag(context, parameter->name), fault);
    return setting;
}

static const char *expectation(dn_context *context, dn_option option)
{
    if (option.parameter)
        return dn_parameter_expectation(context, option.parameter);
    const char *value = option.text->value;
    bool is_path = strcmp(value, "FILE") == 0 || strcmp(value, "DIR") == 0;
    return is_path ? "a path" : strcmp(value, "TEXT") == 0 ? "some words, in quotes" : value;
}

void dn_option_apply(dn_context *context, dn_option option, void *def, const char *text)
{
    if (!*text)
        dn_fail(context, DN_INVALID_INPUT, "%s needs a value: %s", dn_option_flag(context, option.name),
                expectation(context, option));
    if (option.text) {
        option.text->set(context, option.text, def, text);
        return;
    }
    dn_settings settings = {{dn_option_read(context, option.parameter, text)}};
    if (option.is_task_setting) {
        const char *setting = dn_format(context, "%s=%s", option.name, text);
        dn_option_push(context, def, offsetof(dn_task_def, settings), (const void *)&setting, sizeof setting);
        return;
    }
    if (strchr(text, '%'))
        dn_fail(context, DN_INVALID_INPUT,
                "%s: there is no mesh for %.60s to be a share of; write a length, as in 2mm",
                dn_option_flag(context, option.name), text);
    dn_table_apply((dn_table){option.parameter, 1}, &settings, 0, def);
}
