/* Reads and checks a scene's values. Unlike a task's, its lengths have a range and cannot be percentages. */
#ifndef DN_FORMATS_SCENE_VALUE_H
#define DN_FORMATS_SCENE_VALUE_H

#include "formats/scene/types.h"

/* A change to one component of a vector that the file leaves out is held as an object, with this and the
 * index as its key. The byte is not UTF-8, so no file has such a key. */
#define DN_COMPONENT_KEY "\xFF"

/* Builds the `others` of dn_scene_read_table. */
#define DN_EXTRA_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Lays what the object states over `def`. It may have only the table's keys and `others`, which ends with
 * NULL or is NULL. An absent object states nothing. */
void dn_scene_read_table(dn_json_node object, dn_table table, const char *const *others, void *def);

/* Lays one value or vector, if present, over its field of `def`. */
void dn_scene_read_value(dn_json_node node, const dn_parameter *parameter, void *def);

/* The node is an object of the table's keys, or the value of its "preset" alone. */
void dn_scene_read_preset(dn_json_node node, dn_table table, void *def);

/* Returns the node's text, which must be among `names`. `what` is as in "a body or a carton". */
const char *dn_scene_read_reference(dn_json_node node, dn_texts names, const char *what);

/* Returns whether text under this key, which may be NULL, is a path. */
bool dn_scene_is_path_key(const char *key);

/* Returns the node's text as a path from the scene's folder. */
char *dn_scene_read_path(const dn_scene_file *file, dn_json_node node);

/* Fails with the node's value, and what is `wanted` instead. */
_Noreturn void dn_scene_refuse(dn_json_node node, const char *wanted);

/* An absent list is empty. */
int dn_scene_length(dn_json_node list, int max_count);

typedef struct dn_scene_warning {
    struct dn_scene_warning *next;
    char text[];
} dn_scene_warning;

/* Keeps a warning, once. Threads may read at once, so the text must not vary with a scene's numbers. */
void dn_scene_warn(dn_context *context, dn_scene_file *file, const char *text);

#endif
