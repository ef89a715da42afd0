#include "formats/text/setting_text.h"

#include "formats/text/names.h"
#include "formats/text/writer.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const length_units[] = {"m", "cm", "mm", "in", "%"};

/* Word processors put a no-break space between a number and its unit. */
static const char *skip_spaces(const char *text)
{
    for (;;) {
        if (*text == ' ' || *text == '\t')
            text += 1;
        else if (strncmp(text, "\xC2\xA0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\xE2\x80\xAF", 3) == 0)
            text += 3;
        else
            return text;
    }
}

static bool is_word(const char *text, const char *word)
{
    text = skip_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 && *skip_spaces(text + strlen(word)) == '\0';
}

/* Reads a decimal number in any locale. Returns what follows it, or NULL if there is none. */
static const char *read_number(dn_context *context, const char *text, double *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    locale_t callers = uselocale(plain);
    char *end;
    *number = strtod(text, &end);
    uselocale(callers);
    freelocale(plain);
    return end == text || (size_t)(end - text) > strspn(text, "+-0123456789.eE") ? NULL : end;
}

const char *dn_parameter_expectation(dn_context *context, const dn_parameter *parameter)
{
    char range[160];
    dn_parameter_describe_range(parameter, range, sizeof range);
    switch (parameter->type) {
    case DN_PARAMETER_LENGTH:
        return dn_format(context, "a length%s, such as 2mm, 0.002 or 1.5%% (units: m, cm, mm, um, in, %%)",
                         parameter->low > 0    ? " above zero"
                         : parameter->low == 0 ? " of zero or more"
                                               : "");
    case DN_PARAMETER_INTEGER:
        return dn_format(context, "a whole number %s", range);
    case DN_PARAMETER_NUMBER:
        return dn_format(context, "a number %s", range);
    default:
        return dn_format(context, "%s", range);
    }
}

static const char *refusal(dn_context *context, const dn_parameter *parameter, const char *text)
{
    bool is_numeric = parameter->type != DN_PARAMETER_SWITCH && parameter->type != DN_PARAMETER_CHOICE;
    return dn_format(context, "\"%s\" will not do; give %s%s", dn_name_as_label(context, text),
                     dn_parameter_expectation(context, parameter),
                     is_numeric && strchr(text, ',') ? ", with a decimal point and no comma" : "");
}

static const char *state(dn_setting *setting, int component, double number, dn_length_unit unit)
{
    setting->stated = true;
    setting->numbers[component] = number;
    setting->units[component] = unit;
    return NULL;
}

/* A percentage is tried on 1 m here, and on the real size when its def is validated. */
static bool is_allowed(const dn_parameter *parameter, double number, dn_length_unit unit)
{
    return parameter->type != DN_PARAMETER_SWITCH && parameter->type != DN_PARAMETER_CHOICE &&
           (parameter->type != DN_PARAMETER_INTEGER || number == floor(number)) &&
           dn_parameter_in_range(parameter, dn_length_in_metres(number, unit, 1));
}

static const char *exact_text(dn_context *context, double number)
{
    char text[DN_REAL_TEXT_SIZE + 1];
    double read_back = NAN;
    for (int digits = 15; digits <= 17 && read_back != number; digits++) {
        text[dn_format_real(text, number, digits)] = '\0';
        read_number(context, text, &read_back);
    }
    return dn_format(context, "%s", text);
}

const char *dn_setting_from_number(dn_context *context, const dn_parameter *parameter, double number,
                                   int component, dn_setting *setting)
{
    if (!is_allowed(parameter, number, DN_METRES))
        return refusal(context, parameter, exact_text(context, number));
    return state(setting, component, number, DN_METRES);
}

/* Returns the index of a switch's or a choice's word, or -1. */
static int find_word(const dn_parameter *parameter, const char *text)
{
    if (parameter->type == DN_PARAMETER_SWITCH)
        return is_word(text, "true") ? 1 : is_word(text, "false") ? 0 : -1;
    for (int i = 0; parameter->type == DN_PARAMETER_CHOICE && parameter->choices[i]; i++)
        if (is_word(text, parameter->choices[i]))
            return i;
    return -1;
}

/* Returns the dn_length_unit that follows a number, or -1. */
static int find_unit(const dn_parameter *parameter, const char *text)
{
    if (is_word(text, "") || (parameter->unit && is_word(text, parameter->unit)))
        return DN_METRES;
    for (int unit = 0; parameter->type == DN_PARAMETER_LENGTH && unit <= DN_PERCENT; unit++)
        if (is_word(text, length_units[unit]))
            return unit;
    return -1;
}

/* Accepts a u, the micro sign or the Greek letter. */
static bool is_micrometres(const char *text)
{
    return is_word(text, "um") || is_word(text, "\xC2\xB5m") || is_word(text, "\xCE\xBCm");
}

const char *dn_setting_from_text(dn_context *context, const dn_parameter *parameter, const char *text,
                                 int component, dn_setting *setting)
{
    if (parameter->automatic && is_word(text, "auto"))
        return state(setting, component, parameter->initial[component], DN_METRES);
    int word = find_word(parameter, text);
    if (word >= 0)
        return state(setting, component, word, DN_METRES);
    double number;
    const char *rest = read_number(context, skip_spaces(text), &number);
    int unit = rest ? find_unit(parameter, rest) : -1;
    if (rest && parameter->type == DN_PARAMETER_LENGTH && is_micrometres(rest)) {
        number /= 1000;
        unit = find_unit(parameter, "mm");
    }
    if (unit < 0 || !is_allowed(parameter, number, (dn_length_unit)unit))
        return refusal(context, parameter, text);
    return state(setting, component, number, (dn_length_unit)unit);
}

const char *dn_setting_text(dn_context *context, const dn_parameter *parameter, const dn_setting *setting,
                            int component, bool *is_quoted)
{
    double number = setting->stated ? setting->numbers[component] : parameter->initial[component];
    dn_length_unit unit = setting->stated ? setting->units[component] : DN_METRES;
    *is_quoted = true;
    if (parameter->automatic && number == parameter->initial[component])
        return "auto";
    if (parameter->type == DN_PARAMETER_CHOICE)
        return parameter->choices[(int)number];
    if (unit != DN_METRES)
        return dn_format(context, "%s%s", exact_text(context, number), length_units[unit]);
    *is_quoted = false;
    if (parameter->type == DN_PARAMETER_SWITCH)
        return number != 0 ? "true" : "false";
    return exact_text(context, number);
}
