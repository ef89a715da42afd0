#include "formats/scene/write.h"

#include "formats/scene/object.h"
#include "formats/scene/value.h"
#include "formats/text/json_out.h"
#include "formats/text/names.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct scene_writer {
    dn_context *context;
    dn_json_out json;
    const dn_scene_file *file;
    const dn_scene_numbers *numbers;
    const char *folder;
} scene_writer;

/* Returns the path of the same file from the new folder. */
static const char *moved_path(const scene_writer *self, dn_json_node node)
{
    const char *given = json_string_value(node.value), *climb = "";
    char from[PATH_MAX + 1], to[PATH_MAX];
    if (given[0] == '/' || !self->folder || !realpath(self->folder, from) ||
        !realpath(dn_scene_read_path(self->file, node), to))
        return given;
    const char *folder = dn_format(self->context, "%s/", strcmp(from, "/") == 0 ? "" : from);
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == to[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    for (const char *c = folder + shared; *c; c++)
        climb = *c == '/' ? dn_format(self->context, "../%s", climb) : climb;
    return dn_format(self->context, "%s%s", climb, to + shared);
}

static bool put_short_vector(scene_writer *self, const char *key, const json_t *list)
{
    double values[DN_MAX_COMPONENTS];
    size_t count = json_array_size(list);
    for (size_t i = 0; i < count; i++) {
        if (count > DN_MAX_COMPONENTS || !json_is_number(json_array_get(list, i)))
            return false;
        values[i] = json_number_value(json_array_get(list, i));
    }
    dn_json_numbers(&self->json, key, values, (int)count);
    return true;
}

static void put_value(scene_writer *self, const char *key, dn_json_node node);

static void put_completed_vector(scene_writer *self, const char *key, dn_json_node node)
{
    dn_json_open(&self->json, key, '[');
    const dn_scene_number *number;
    int count = 0;
    for (; (number =
                dn_scene_find_number(self->numbers, dn_format(self->context, "%s[%d]", node.place, count)));
         count++) {
        dn_json_node stated = node;
        stated.value = json_object_get(node.value, dn_format(self->context, DN_COMPONENT_KEY "%d", count));
        if (stated.value)
            put_value(self, NULL, stated);
        else if (isnan(number->value))
            dn_json_string(&self->json, NULL, "auto");
        else
            dn_json_number(&self->json, NULL, number->value);
    }
    if (count == 0)
        dn_json_fail(node, "one of its components is set alone; set the whole vector");
    dn_json_close(&self->json, ']');
}

/* An object goes by its name, as in a number's path. */
static dn_json_node element_of(scene_writer *self, const char *key, dn_json_node list, int index)
{
    dn_json_node element = dn_json_element(list, index);
    for (dn_object_kind kind = DN_OBJECT_BODY; kind <= DN_OBJECT_FILM; kind++)
        if (self->json.depth == 2 && strcmp(key, dn_scene_list_name(kind)) == 0)
            element.place = dn_scene_read_name(&element, kind, index);
    return element;
}

static void put_members(scene_writer *self, dn_json_node object)
{
    for (void *at = json_object_iter(object.value); at; at = json_object_iter_next(object.value, at)) {
        const char *key = json_object_iter_key(at);
        dn_json_node member = dn_json_member(object, key);
        bool is_written =
            self->json.depth == 1 && (strcmp(key, "version") == 0 || strcmp(key, "generator") == 0);
        if (member.value && !is_written)
            put_value(self, dn_escape_string(self->context, key), member);
    }
}

static void put_value(scene_writer *self, const char *key, dn_json_node node)
{
    const char *first = json_object_iter_key(json_object_iter(node.value));
    if (first && first[0] == DN_COMPONENT_KEY[0]) {
        put_completed_vector(self, key, node);
    } else if (json_is_object(node.value)) {
        dn_json_open(&self->json, key, '{');
        put_members(self, node);
        dn_json_close(&self->json, '}');
    } else if (json_is_array(node.value)) {
        if (put_short_vector(self, key, node.value))
            return;
        dn_json_open(&self->json, key, '[');
        for (int i = 0; i < (int)json_array_size(node.value); i++)
            put_value(self, NULL, element_of(self, key, node, i));
        dn_json_close(&self->json, ']');
    } else if (json_is_boolean(node.value)) {
        dn_json_bool(&self->json, key, json_is_true(node.value));
    } else if (json_is_number(node.value)) {
        dn_json_number(&self->json, key, json_number_value(node.value));
    } else {
        const char *text = json_string_value(node.value);
        dn_json_string(&self->json, key, text && dn_scene_is_path_key(key) ? moved_path(self, node) : text);
    }
}

void dn_put_scene(dn_writer *out, dn_scene_copy *copy, const dn_scene_file *file,
                  const dn_scene_change *changes, int count, const dn_scene_numbers *numbers,
                  const char *folder)
{
    scene_writer self = {out->context, {.writer = out}, file, numbers, folder};
    copy->root = json_deep_copy(file->json.root);
    if (!copy->root)
        dn_fail(self.context, DN_OUT_OF_MEMORY, "out of memory");
    dn_json_node root = {self.context, file->json.path, "", copy->root};
    for (int i = 0; i < count; i++)
        dn_scene_apply_change(root, &changes[i], &copy->pending);
    dn_json_open_file(&self.json, DN_SCENE_VERSION);
    put_members(&self, root);
    dn_json_close(&self.json, '}');
    dn_scene_copy_close(copy);
}

void dn_scene_copy_close(dn_scene_copy *copy)
{
    json_decref(copy->root);
    json_decref(copy->pending);
    *copy = (dn_scene_copy){0};
}
