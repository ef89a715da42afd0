#include "formats/scene/change.h"

#include "formats/scene/keys.h"
#include "formats/scene/value.h"
#include "formats/text/names.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_INDEX_DIGITS = 7, /* digits */
    MAX_PATH_STEPS = 16
};

typedef struct path_step {
    const char *key; /* NULL for an index */
    size_t index;
} path_step;

typedef struct editor {
    dn_context *context;
    dn_json_node root;
    const dn_scene_change *change;
} editor;

static _Noreturn void refuse(const editor *self, const char *why)
{
    dn_fail(self->context, DN_INVALID_INPUT, "%s: cannot set %s: %s", self->root.path,
            dn_name_as_label(self->context, self->change->path), why);
}

/* Takes NULL, as Jansson's functions return it when memory runs out. */
static json_t *require_allocated(dn_context *context, json_t *value)
{
    if (!value)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    return value;
}

/* Returns the object with the longest name that starts the text and is followed by a dot, or NULL. */
static json_t *find_object(dn_context *context, const json_t *root, const char *text, size_t *length,
                           dn_json_keys *names)
{
    json_t *found = NULL;
    *length = 0;
    for (dn_object_kind kind = DN_OBJECT_BODY; kind <= DN_OBJECT_FILM; kind++) {
        const json_t *list = json_object_get(root, dn_scene_list_name(kind));
        for (size_t i = 0; i < json_array_size(list); i++) {
            json_t *object = json_array_get(list, i);
            const char *name = json_string_value(json_object_get(object, "name"));
            name = name ? name : dn_scene_default_name(context, kind, (int)i);
            if (names)
                DN_PUSH(context, *names, name);
            size_t own = strlen(name);
            if (own > *length && strncmp(text, name, own) == 0 && text[own] == '.') {
                found = object;
                *length = own;
            }
        }
    }
    return found;
}

dn_scene_change dn_scene_parse_change(dn_context *context, const dn_scene_file *file, const char *text)
{
    size_t name_length;
    text = dn_name_as_utf8(context, text);
    find_object(context, file->json.root, text, &name_length, NULL);
    const char *equals = strchr(text + name_length, '=');
    if (!equals || equals == text || !equals[1])
        dn_fail(context, DN_INVALID_INPUT, "\"%s\" is not PATH=VALUE; write it as in box.contents.mass=5",
                dn_name_as_label(context, text));
    return (dn_scene_change){.path = dn_format(context, "%.*s", (int)(equals - text), text),
                             .text = equals + 1};
}

/* Takes .key, [index] and .index, one after another. Returns how many there are. */
static int split_path(const editor *self, const char *text, path_step steps[MAX_PATH_STEPS])
{
    int count = 0;
    for (; *text; count++) {
        bool is_bracketed = *text == '[';
        size_t length = strcspn(text + 1, ".[]"), digits = strspn(text + 1, "0123456789");
        bool is_index = digits == length && digits <= MAX_INDEX_DIGITS;
        if (count == MAX_PATH_STEPS || length == 0 ||
            (is_bracketed ? !is_index || text[1 + length] != ']' : *text != '.'))
            refuse(self, "write a path as in box.contents.mass or tool.drive[0].position[2]");
        steps[count] = is_index ? (path_step){.index = strtoul(text + 1, NULL, 10)}
                                : (path_step){.key = dn_format(self->context, "%.*s", (int)length, text + 1)};
        text += 1 + length + is_bracketed;
    }
    return count;
}

static json_t *json_or_word(dn_context *context, const char *text, size_t length)
{
    json_error_t error;
    json_t *value = dn_json_parse(context, "the value to set: ", text, length,
                                  JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    return value ? value : json_stringn(text, length);
}

/* A shell takes the quotes off ["2mm", 0], so a flat list may hold bare words too. */
static void parse_value(const editor *self, json_t **value)
{
    const char *text = self->change->text;
    *value = require_allocated(self->context, text ? json_or_word(self->context, text, strlen(text))
                                                   : json_real(self->change->number));
    if (!text || !json_is_string(*value) || (text[0] != '[' && text[0] != '{'))
        return;
    const char *end = text + 1 + strcspn(text + 1, "[]{}");
    if (text[0] == '{' || strcmp(end, "]") != 0)
        refuse(self, "its value is not JSON; close each bracket, and put it in single quotes for the shell");
    json_decref(*value);
    *value = json_array();
    for (const char *item = text + 1; item <= end; item += strcspn(item, ",]") + 1)
        if (json_array_append_new(*value, json_or_word(self->context, item, strcspn(item, ",]"))) != 0)
            require_allocated(self->context, NULL);
}

static const char *key_of(const editor *self, path_step step)
{
    return step.key ? step.key : dn_format(self->context, DN_COMPONENT_KEY "%zu", step.index);
}

/* Fails unless the step can be taken. A list may grow by one. */
static json_t *child_at(const editor *self, json_t *parent, path_step step)
{
    if (json_is_array(parent) && !step.key && step.index > json_array_size(parent))
        refuse(self,
               dn_format(self->context, "the list has %zu items, counted from 0", json_array_size(parent)));
    if (json_is_array(parent) && !step.key)
        return json_array_get(parent, step.index);
    if (json_is_array(parent))
        refuse(self, dn_format(self->context, "\"%s\" follows a list; give an index, as in [0]",
                               dn_name_as_label(self->context, step.key)));
    if (!json_is_object(parent))
        refuse(self, "the path goes on past a single value");
    const char *first = json_object_iter_key(json_object_iter(parent));
    if (first && (first[0] == DN_COMPONENT_KEY[0]) == (step.key != NULL))
        refuse(self,
               step.key ? "a key follows a list; give an index" : "an index follows an object; give a key");
    return json_object_get(parent, key_of(self, step));
}

/* Takes over `child`, even if it fails. `key` is that of the step. */
static json_t *put_child(const editor *self, json_t *parent, path_step step, const char *key, json_t *child)
{
    int status = json_is_object(parent)                 ? json_object_set_new_nocheck(parent, key, child)
                 : step.index < json_array_size(parent) ? json_array_set_new(parent, step.index, child)
                                                        : json_array_append_new(parent, child);
    return require_allocated(self->context, status == 0 ? child : NULL);
}

/* Returns the container in which the path goes on. A word becomes the object that it is short for. */
static json_t *descend(const editor *self, json_t *parent, path_step step, bool wants_list)
{
    json_t *child = child_at(self, parent, step);
    const char *key = key_of(self, step), *word = json_string_value(child);
    if (!child || json_is_null(child))
        return put_child(self, parent, step, key, wants_list ? json_array() : json_object());
    if (word && (strcmp(key, "board") == 0 || strcmp(key, "material") == 0 || strcmp(key, "adhesive") == 0))
        return put_child(self, parent, step, key, json_pack("{ss}", "preset", word));
    if (word && (strcmp(key, "mesh") == 0 || strcmp(key, "trajectory") == 0))
        return put_child(self, parent, step, key, json_pack("{ss}", "file", word));
    if (word && strcmp(key, "shape") == 0)
        return put_child(self, parent, step, key, json_pack("{s{}}", word));
    return child;
}

/* Returns the object or the root that the path starts at. `rest` is what follows, from its first dot. */
static json_t *find_start(const editor *self, const char **rest)
{
    dn_context *context = self->context;
    const char *path = self->change->path;
    dn_json_keys names = dn_scene_top_keys(context);
    int top_count = names.count;
    size_t name_length;
    json_t *object = find_object(context, self->root.value, path, &name_length, &names);
    *rest = object ? path + name_length : dn_format(context, ".%s", path);
    if (object)
        return object;
    const char *first = dn_format(context, "%.*s", (int)strcspn(path, ".["), path);
    for (int i = 0; i < names.count; i++) {
        if (i < top_count && strcmp(first, names.items[i]) == 0)
            return self->root.value;
        if (strcmp(first, names.items[i]) == 0)
            refuse(self, "add one of its keys, as in box.position");
    }
    refuse(self,
           dn_format(context, "no object or top-level key is called \"%s\"; %s",
                     dn_name_as_label(context, first), dn_suggest(context, first, names.items, names.count)));
}

void dn_scene_apply_change(dn_json_node root, const dn_scene_change *change, json_t **pending)
{
    const editor self = {root.context, root, change};
    const char *rest;
    json_t *parent = find_start(&self, &rest);
    path_step steps[MAX_PATH_STEPS] = {0};
    int last = split_path(&self, rest, steps) - 1;
    parse_value(&self, pending);
    bool is_single = !json_is_array(*pending) && !json_is_object(*pending);
    for (int i = 0; i < last; i++)
        parent = descend(&self, parent, steps[i], !steps[i + 1].key && !(i + 1 == last && is_single));
    child_at(&self, parent, steps[last]);
    const char *key = key_of(&self, steps[last]);
    json_t *value = *pending;
    *pending = NULL;
    put_child(&self, parent, steps[last], key, value);
}
