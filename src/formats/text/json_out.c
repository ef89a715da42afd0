#include "formats/text/json_out.h"

#include "core/base/assert.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"

#include <math.h>

void dn_json_start(dn_json_out *json, const char *key)
{
    if (json->depth > 0)
        dn_put_format(json->writer, "%s\n%*s", json->follows_value ? "," : "", 2 * json->depth, "");
    if (key)
        dn_put_format(json->writer, "\"%s\": ", key);
    json->follows_value = true;
}

void dn_json_open(dn_json_out *json, const char *key, char bracket)
{
    dn_json_start(json, key);
    dn_put_bytes(json->writer, &bracket, 1);
    json->depth++;
    json->follows_value = false;
}

void dn_json_close(dn_json_out *json, char bracket)
{
    DN_ASSERT(json->depth > 0);
    json->depth--;
    if (json->follows_value)
        dn_put_format(json->writer, "\n%*s", 2 * json->depth, "");
    dn_put_format(json->writer, "%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->follows_value = true;
}

void dn_json_open_file(dn_json_out *json, int version)
{
    dn_json_open(json, NULL, '{');
    dn_json_number(json, "version", version);
    dn_json_string(json, "generator", dn_format(json->writer->context, "Dunnage %s", dn_version()));
}

void dn_json_string(dn_json_out *json, const char *key, const char *text)
{
    dn_json_start(json, key);
    if (text)
        dn_put_format(json->writer, "\"%s\"", dn_escape_string(json->writer->context, text));
    else
        dn_put(json->writer, "null");
}

static void put_number(dn_writer *writer, double value)
{
    if (isfinite(value))
        dn_put_reals(writer, &value, 1, "");
    else
        dn_put(writer, "null");
}

void dn_json_strings(dn_json_out *json, const char *key, const char *const *texts, int count)
{
    dn_json_open(json, key, '[');
    for (int i = 0; i < count; i++)
        dn_json_string(json, NULL, texts[i]);
    dn_json_close(json, ']');
}

void dn_json_number(dn_json_out *json, const char *key, double value)
{
    dn_json_start(json, key);
    put_number(json->writer, value);
}

void dn_json_numbers(dn_json_out *json, const char *key, const double *values, int count)
{
    dn_json_start(json, key);
    dn_put(json->writer, "[");
    for (int i = 0; i < count; i++) {
        dn_put(json->writer, i > 0 ? ", " : "");
        put_number(json->writer, values[i]);
    }
    dn_put(json->writer, "]");
}

void dn_json_bool(dn_json_out *json, const char *key, bool value)
{
    dn_json_start(json, key);
    dn_put(json->writer, value ? "true" : "false");
}

void dn_json_setting(dn_json_out *json, const dn_parameter *parameter, const dn_setting *setting)
{
    dn_json_start(json, parameter->name);
    dn_put(json->writer, parameter->components ? "[" : "");
    for (int i = 0; i < dn_parameter_count(parameter); i++) {
        bool is_quoted;
        const char *text = dn_setting_text(json->writer->context, parameter, setting, i, &is_quoted);
        dn_put_format(json->writer, is_quoted ? "%s\"%s\"" : "%s%s", i > 0 ? ", " : "", text);
    }
    dn_put(json->writer, parameter->components ? "]" : "");
}

void dn_json_settings(dn_json_out *json, dn_table table, const dn_settings *settings)
{
    for (int row = 0; row < table.count; row++)
        dn_json_setting(json, &table.rows[row], &settings->at[row]);
}
