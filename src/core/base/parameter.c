#include "core/base/parameter.h"

#include "core/base/sized.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double load(const dn_parameter *parameter, const void *def, int component)
{
    const void *field = (const char *)def + parameter->offset;
    switch (parameter->type) {
    case DN_PARAMETER_INTEGER:
    case DN_PARAMETER_CHOICE:
        return ((const int *)field)[component];
    case DN_PARAMETER_SWITCH:
        return ((const bool *)field)[component];
    default:
        return ((const double *)field)[component];
    }
}

static void store(const dn_parameter *parameter, void *def, int component, double value)
{
    void *field = (char *)def + parameter->offset;
    switch (parameter->type) {
    case DN_PARAMETER_INTEGER:
    case DN_PARAMETER_CHOICE:
        ((int *)field)[component] = (int)value;
        break;
    case DN_PARAMETER_SWITCH:
        ((bool *)field)[component] = value != 0;
        break;
    default:
        ((double *)field)[component] = value;
    }
}

static int choice_count(const dn_parameter *parameter)
{
    int count = 0;
    while (parameter->choices[count])
        count++;
    return count;
}

void dn_parameter_describe_range(const dn_parameter *parameter, char *text, size_t size)
{
    const char *unit = parameter->unit ? parameter->unit : "";
    const char *gap = *unit ? " " : "";
    if (parameter->type == DN_PARAMETER_SWITCH) {
        snprintf(text, size, "true or false");
    } else if (parameter->type == DN_PARAMETER_CHOICE) {
        size_t used = 0;
        for (int i = 0; parameter->choices[i] && used < size; i++)
            used += (size_t)snprintf(text + used, size - used, "%s%s", i ? ", " : "one of ",
                                     parameter->choices[i]);
    } else if (parameter->low == -DBL_MAX) {
        snprintf(text, size, "a finite number");
    } else if (parameter->high == DBL_MAX) {
        snprintf(text, size, "%g%s%s or more", parameter->low, gap, unit);
    } else {
        snprintf(text, size, "from %g to %g%s%s", parameter->low, parameter->high, gap, unit);
    }
}

bool dn_parameter_in_range(const dn_parameter *parameter, double value)
{
    if (parameter->type == DN_PARAMETER_SWITCH)
        return true;
    if (parameter->type == DN_PARAMETER_CHOICE)
        return value >= 0 && value < choice_count(parameter);
    return value >= parameter->low && value <= parameter->high;
}

double dn_length_in_metres(double number, dn_length_unit unit, double reference)
{
    if (unit == DN_METRES)
        return number;
    if (unit == DN_PERCENT)
        return number / 100 * reference;
    /* Rounded in decimal, so that 9.6mm and 0.0096 are one double and give the same result. */
    static const double metres[] = {[DN_CENTIMETRES] = 0.01, [DN_MILLIMETRES] = 0.001, [DN_INCHES] = 0.0254};
    char text[32];
    snprintf(text, sizeof text, "%.15g", number * metres[unit]);
    return strtod(text, NULL);
}

int dn_table_find(dn_table table, const char *name)
{
    for (int row = 0; row < table.count; row++)
        if (strcmp(table.rows[row].name, name) == 0)
            return row;
    return -1;
}

void dn_table_set_defaults(dn_table table, void *def)
{
    for (int row = 0; row < table.count; row++)
        for (int i = 0; i < dn_parameter_count(&table.rows[row]); i++)
            store(&table.rows[row], def, i, table.rows[row].initial[i]);
}

void dn_table_apply(dn_table table, const dn_settings *settings, double reference, void *def)
{
    for (int row = 0; row < table.count; row++) {
        const dn_setting *setting = &settings->at[row];
        for (int i = 0; setting->stated && i < dn_parameter_count(&table.rows[row]); i++)
            store(&table.rows[row], def, i,
                  dn_length_in_metres(setting->numbers[i], setting->units[i], reference));
    }
}

dn_settings dn_table_settings(dn_table table, const void *def)
{
    dn_settings settings = {0};
    for (int row = 0; row < table.count; row++) {
        const dn_parameter *parameter = &table.rows[row];
        dn_setting *setting = &settings.at[row];
        for (int i = 0; i < dn_parameter_count(parameter); i++) {
            setting->numbers[i] = load(parameter, def, i);
            setting->stated |= parameter->required || setting->numbers[i] != parameter->initial[i];
        }
    }
    return settings;
}

dn_status dn_table_validate(dn_table table, const void *def, const char *prefix, dn_error *error)
{
    for (int row = 0; row < table.count; row++) {
        const dn_parameter *parameter = &table.rows[row];
        for (int i = 0; i < dn_parameter_count(parameter); i++) {
            double value = load(parameter, def, i);
            if (dn_parameter_in_range(parameter, value) ||
                (parameter->automatic && value == parameter->initial[i]))
                continue;
            char range[160];
            dn_parameter_describe_range(parameter, range, sizeof range);
            return dn_error_set(error, DN_INVALID_INPUT, "%s%s %s %g; it must be %s", prefix, parameter->name,
                                parameter->components ? "holds" : "is", value, range);
        }
    }
    return DN_OK;
}

void dn_adopt_def(dn_context *context, void *ours, const void *theirs, const char *prefix, const char *kind)
{
    if (!theirs || *(const size_t *)theirs <= sizeof(size_t))
        dn_fail(context, DN_INVALID_INPUT, "%sdef is not set up; fill it with dn_%s_def_init", prefix, kind);
    dn_sized_copy(ours, theirs);
}

void dn_require_valid(dn_context *context, dn_table table, const void *def, const char *prefix)
{
    dn_error error;
    dn_require(context, dn_table_validate(table, def, prefix, &error), &error);
}
