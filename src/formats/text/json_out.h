/* Streams indented JSON. A NULL key makes an element of an array, or the root. */
#ifndef DN_FORMATS_TEXT_JSON_OUT_H
#define DN_FORMATS_TEXT_JSON_OUT_H

#include "core/base/parameter.h"
#include "formats/text/writer.h"

typedef struct dn_json_out {
    dn_writer *writer;
    int depth;
    bool follows_value;
} dn_json_out;

/* Call this before a value that the caller writes itself. */
void dn_json_start(dn_json_out *json, const char *key);

/* `bracket` is one of { [ ] }. */
void dn_json_open(dn_json_out *json, const char *key, char bracket);
void dn_json_close(dn_json_out *json, char bracket);

/* Opens a file's root object, with the version of its format and our mark. */
void dn_json_open_file(dn_json_out *json, int version);

/* NULL, NaN and infinity become null. */
void dn_json_string(dn_json_out *json, const char *key, const char *text);
void dn_json_strings(dn_json_out *json, const char *key, const char *const *texts, int count);
void dn_json_number(dn_json_out *json, const char *key, double value);
void dn_json_numbers(dn_json_out *json, const char *key, const double *values, int count);
void dn_json_bool(dn_json_out *json, const char *key, bool value);

/* These write the stated value, or else the default. */
void dn_json_setting(dn_json_out *json, const dn_parameter *parameter, const dn_setting *setting);
void dn_json_settings(dn_json_out *json, dn_table table, const dn_settings *settings);

#endif
