/* Each def has one parameter table. Defaults, validation, flags, help and files all come from it. */
#ifndef DN_CORE_BASE_PARAMETER_H
#define DN_CORE_BASE_PARAMETER_H

#include "core/base/context.h"

enum {
    DN_MAX_COMPONENTS = 4,
    DN_MAX_PARAMETERS = 16
};

typedef enum dn_parameter_type {
    DN_PARAMETER_NUMBER,  /* double */
    DN_PARAMETER_LENGTH,  /* double, m; a user may give it in any dn_length_unit */
    DN_PARAMETER_INTEGER, /* int */
    DN_PARAMETER_SWITCH,  /* bool */
    DN_PARAMETER_CHOICE   /* int: an index into `choices` */
} dn_parameter_type;

typedef struct dn_parameter {
    const char *name;
    dn_parameter_type type;
    size_t offset;
    int components;                    /* of a vector; 0 for a single value */
    const char *unit;                  /* NULL for none */
    double initial[DN_MAX_COMPONENTS]; /* the default */
    double low, high;                  /* inclusive */
    const char *automatic;             /* what the default means, if it is a marker outside the range */
    const char *const *choices;        /* ends with NULL */
    bool required;                     /* a file must state it */
    const char *meaning;
} dn_parameter;

typedef struct dn_table {
    const dn_parameter *rows;
    int count; /* at most DN_MAX_PARAMETERS */
} dn_table;

/* A row is named for its field, or else for a key. */
#define DN_FIELD(def, field, kind) .name = #field, .type = DN_PARAMETER_##kind, .offset = offsetof(def, field)
#define DN_KEY(key, def, field, kind) .name = key, .type = DN_PARAMETER_##kind, .offset = offsetof(def, field)
#define DN_TABLE(rows) ((dn_table){rows, (int)(sizeof(rows) / sizeof((rows)[0]))})

typedef enum dn_length_unit {
    DN_METRES,
    DN_CENTIMETRES,
    DN_MILLIMETRES,
    DN_INCHES,
    DN_PERCENT /* of a reference length */
} dn_length_unit;

/* A value as a user gave it. Its unit is kept because a percentage has no size until a mesh is read. */
typedef struct dn_setting {
    bool stated;
    double numbers[DN_MAX_COMPONENTS];
    dn_length_unit units[DN_MAX_COMPONENTS];
} dn_setting;

/* One setting for each row of a table. Zero states nothing. */
typedef struct dn_settings {
    dn_setting at[DN_MAX_PARAMETERS];
} dn_settings;

static inline int dn_parameter_count(const dn_parameter *parameter)
{
    return parameter->components > 0 ? parameter->components : 1;
}

/* Describes the range, as in "from 8 to 255" or "one of y, z". */
void dn_parameter_describe_range(const dn_parameter *parameter, char *text, size_t size);
bool dn_parameter_in_range(const dn_parameter *parameter, double value);

double dn_length_in_metres(double number, dn_length_unit unit, double reference);

/* Returns the row's index, or -1. */
int dn_table_find(dn_table table, const char *name);
void dn_table_set_defaults(dn_table table, void *def);

/* Stores the stated settings in `def`. Percentages are of `reference`, m. */
void dn_table_apply(dn_table table, const dn_settings *settings, double reference, void *def);

/* The reverse: states the rows that are required, or that `def` has changed from their defaults. */
dn_settings dn_table_settings(dn_table table, const void *def);

/* `prefix` goes before a field's name in the message. */
dn_status dn_table_validate(dn_table table, const void *def, const char *prefix, dn_error *error);

/* Copies the caller's def over ours. An older def is shorter, and leaves our defaults in the rest. */
void dn_adopt_def(dn_context *context, void *ours, const void *theirs, const char *prefix, const char *kind);
void dn_require_valid(dn_context *context, dn_table table, const void *def, const char *prefix);

#endif
