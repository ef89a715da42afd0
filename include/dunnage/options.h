/* Fills a job's def by name and from text, as flags do: for bindings and for configuration files. In
 * libdunnage-tools. */
#ifndef DUNNAGE_OPTIONS_H
#define DUNNAGE_OPTIONS_H

#include <dunnage/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_options dn_options;

typedef enum dn_option_type {
    DN_OPTION_NUMBER = 0,
    DN_OPTION_LENGTH = 1, /* "2mm", or "0.002" in metres */
    DN_OPTION_INTEGER = 2,
    DN_OPTION_SWITCH = 3, /* "true" or "false" */
    DN_OPTION_CHOICE = 4,
    DN_OPTION_TEXT = 5
} dn_option_type;

/* The pointers live as long as the library. */
typedef struct dn_option_info {
    size_t size;
    const char *name; /* as in "max_hulls", whose flag is --max-hulls */
    dn_option_type type;
    int components;             /* of a vector, which has commas between them; 0 for a single value */
    const char *const *choices; /* ends with NULL; NULL for other types */
    const char *meaning;        /* NULL if it is no flag */
} dn_option_info;

/* `command` is collide or check for a dn_task_def, parts for a dn_parts_def, run for a dn_scene_run_def,
 * envelope for a dn_envelope_def, or calibrate for a dn_calibration_def. */
DN_API dn_status dn_options_create(const char *command, dn_options **options, dn_error *error);

/* The value is copied. An option that may be repeated gains an item. */
DN_API dn_status dn_options_set(dn_options *options, const char *name, const char *value, dn_error *error);

/* Returns false past the last option. */
DN_API bool dn_options_describe(const dn_options *options, size_t index, dn_option_info *info);

/* The def lives as long as the options. */
DN_API const void *dn_options_def(const dn_options *options);
DN_API void dn_options_destroy(dn_options *options);

#ifdef __cplusplus
}
#endif

#endif
