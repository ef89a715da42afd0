/* The options of a job: each way to fill a field of its def from text. Flags, their help and Python's
 * keywords all come from these. */
#ifndef DN_JOBS_OPTION_H
#define DN_JOBS_OPTION_H

#include "core/base/parameter.h"

typedef struct dn_text_option dn_text_option;
typedef void dn_text_setter(dn_context *context, const dn_text_option *option, void *def, const char *text);

/* An option that a parameter table cannot describe. */
struct dn_text_option {
    const char *name;
    dn_text_setter *set; /* keeps the text, not a copy */
    size_t offset;       /* of its field; a list's count follows it */
    const char *value;   /* what the help calls its value, as in FILE */
    const char *meaning; /* NULL if it is no flag */
};

typedef struct dn_option_set {
    const char *command;
    size_t def_size;
    bool (*takes_task_setting)(const char *name); /* NULL unless the def is a dn_task_def */
    const dn_text_option *texts;                  /* ends with one that has no name; may be NULL */
    dn_table (*table)(void);                      /* may be NULL */
} dn_option_set;

/* It has a parameter or a text option. */
typedef struct dn_option {
    const char *name;
    const dn_parameter *parameter;
    bool is_task_setting; /* it stays text, since a percentage has no size until a mesh is read */
    const dn_text_option *text;
} dn_option;

#define DN_TEXT_OPTION(key, setter, def, field) .name = key, .set = setter, .offset = offsetof(def, field)

#define DN_CHANGES_OPTION(def)                                                                               \
    {                                                                                                        \
        DN_TEXT_OPTION("set", dn_option_append, def, changes), "PATH=VALUE",                                 \
            "Change a value of the scene, as in box.contents.mass=5; may be repeated"                        \
    }

/* These replace a text, refuse to, and add one to a list. */
void dn_option_replace(dn_context *context, const dn_text_option *option, void *def, const char *text);
void dn_option_set_once(dn_context *context, const dn_text_option *option, void *def, const char *text);
void dn_option_append(dn_context *context, const dn_text_option *option, void *def, const char *text);

/* Adds a copy of the item to the list at `offset`. */
void dn_option_push(dn_context *context, void *def, size_t offset, const void *item, size_t item_size);

/* Returns false past the last. */
bool dn_option_at(const dn_option_set *set, size_t index, dn_option *option);

/* Returns "--max-hulls" for "max_hulls". */
const char *dn_option_flag(dn_context *context, const char *name);

/* Returns a def with the defaults, and with `theirs` over them unless that is NULL. */
void *dn_option_def(dn_context *context, const dn_option_set *set, const void *theirs, const char *kind);

/* Reads a value, with commas between a vector's components. A failure names the flag. */
dn_setting dn_option_read(dn_context *context, const dn_parameter *parameter, const char *text);

/* `text` must outlive the def. A failure leaves the def as it was. */
void dn_option_apply(dn_context *context, dn_option option, void *def, const char *text);

#endif
