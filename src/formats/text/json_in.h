/* Reads JSON against parameter tables. Every failure names the file, the place and the remedy. */
#ifndef DN_FORMATS_TEXT_JSON_IN_H
#define DN_FORMATS_TEXT_JSON_IN_H

#include "core/base/context.h"
#include "core/base/parameter.h"
#include "formats/text/json_lists.h"
#include "formats/text/writer.h"

/* Holds what a context cannot, so it must live outside dn_run and be given to dn_json_unload after it. */
typedef struct dn_json_file {
    const char *path;
    struct json_t *root;
    const void *contents; /* if not NULL, these `size` bytes stand for the file's */
    size_t size;
    const dn_list_limit *limits; /* may be NULL */
} dn_json_file;

typedef struct dn_json_node {
    dn_context *context;
    const char *path;
    const char *place;    /* as in interactions[0].region */
    struct json_t *value; /* NULL if absent or null */
} dn_json_node;

/* This lists the keys that an object may have. */
typedef DN_LIST(const char *) dn_json_keys;

/* `text`, if not NULL, stands for the file. */
dn_json_file dn_json_file_or_text(const char *path, const char *text);

/* Works as json_loadb, but fails if memory runs out or the nesting is too deep, where Jansson would blame the
 * syntax. `prefix` starts that message. */
struct json_error_t;
struct json_t *dn_json_parse(dn_context *context, const char *prefix, const char *text, size_t length,
                             size_t flags, struct json_error_t *error);

/* Takes UTF-8 and UTF-16, with or without a byte-order mark, and Latin-1. */
dn_json_node dn_json_load(dn_context *context, dn_json_file *file);

void dn_json_unload(dn_json_file *file);

_Noreturn void dn_json_fail(dn_json_node node, const char *format, ...) DN_PRINTF(2);

/* Fails for a limit, or with another call's error. An unreadable file is a fault of the value that names
 * it. */
_Noreturn void dn_json_fail_as(dn_json_node node, dn_status status, const char *message);

dn_json_node dn_json_member(dn_json_node object, const char *key);
dn_json_node dn_json_element(dn_json_node array, int index);

/* An absent array is empty. */
int dn_json_length(dn_json_node array);

/* Returns a copy, in the context. */
const char *dn_json_text(dn_json_node node);

/* Returns the index of the node's text among `words`. */
int dn_json_choose(dn_json_node node, const char *const *words, int count);

void dn_json_allow(dn_context *context, dn_json_keys *keys, dn_table table);
void dn_json_refuse_other_keys(dn_json_node object, const dn_json_keys *keys);

/* An absent version means the first. */
void dn_json_check_version(dn_json_node root, int newest);

void dn_json_read_settings(dn_json_node object, dn_table table, dn_settings *settings);

#endif
