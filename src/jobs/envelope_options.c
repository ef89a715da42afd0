#include "jobs/envelope_options.h"

#include "formats/text/names.h"
#include "formats/text/setting_text.h"
#include "study/envelope/envelope.h"

#include <string.h>

static dn_texts split_at_commas(dn_context *context, const char *text)
{
    dn_texts parts = {0};
    for (bool has_more = true; has_more; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        DN_PUSH(context, parts, dn_format(context, "%.*s", (int)length, text));
        text += length;
        has_more = *text == ',';
    }
    return parts;
}

static int read_axis(dn_context *context, const char *flag, const char *word)
{
    return dn_find_word(context, flag, "axis", word, dn_wrench_axis_names, DN_WRENCH_AXES);
}

static dn_wrench6 read_wrench(dn_context *context, const char *flag, const char *text)
{
    static const dn_parameter number = {.type = DN_PARAMETER_NUMBER, .low = -1e9, .high = 1e9};
    dn_texts parts = split_at_commas(context, text);
    if (parts.count != DN_WRENCH_AXES)
        dn_fail(context, DN_INVALID_INPUT, "%s %.60s: give six numbers, fx,fy,fz in N and tx,ty,tz in N m",
                flag, dn_name_as_label(context, text));
    dn_wrench6 wrench;
    for (int k = 0; k < DN_WRENCH_AXES; k++) {
        dn_setting setting = {0};
        const char *fault = dn_setting_from_text(context, &number, parts.items[k], 0, &setting);
        if (fault)
            dn_fail(context, DN_INVALID_INPUT, "%s, %s: %s", flag, dn_wrench_axis_names[k], fault);
        wrench.at[k] = setting.numbers[0];
    }
    return wrench;
}

static void add_direction(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    dn_wrench6 direction = {{0}};
    if (strchr(text, ','))
        direction = read_wrench(context, "--direction", text);
    else
        direction.at[read_axis(context, "--direction", text + (*text == '-' || *text == '+'))] =
            *text == '-' ? -1 : 1;
    if (dn_wrench_load(direction, 1) < DN_MIN_DIRECTION)
        dn_fail(context, DN_INVALID_INPUT, "--direction %.60s points nowhere; give one that is not zero",
                text);
    dn_option_push(context, def, option->offset, &direction, sizeof direction);
}

static void add_slice(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    dn_texts parts = split_at_commas(context, text);
    if (parts.count != 2 || strcmp(parts.items[0], parts.items[1]) == 0)
        dn_fail(context, DN_INVALID_INPUT, "--slice %.60s: give two different axes, as in fx,fz",
                dn_name_as_label(context, text));
    int axes[2];
    for (int k = 0; k < 2; k++)
        axes[k] = read_axis(context, "--slice", parts.items[k]);
    dn_option_push(context, def, option->offset, axes, sizeof axes);
}

static void add_paths(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    (void)option;
    dn_texts names = split_at_commas(context, text);
    uint32_t paths = 0;
    for (int i = 0; i < names.count; i++)
        paths |=
            1U << dn_find_word(context, "--path", "path", names.items[i], dn_load_path_names, DN_PATH_COUNT);
    ((dn_envelope_def *)def)->paths |= paths;
}

static void set_preload(dn_context *context, const dn_text_option *option, void *def, const char *text)
{
    const double **preload = &((dn_envelope_def *)def)->preload;
    if (*preload)
        dn_fail(context, DN_INVALID_INPUT, "--%s is given 2 times; keep one", option->name);
    dn_wrench6 wrench = read_wrench(context, "--preload", text);
    *preload = dn_duplicate(context, &wrench, 1, sizeof wrench);
}

#define TEXT(key, setter, field) DN_TEXT_OPTION(key, setter, dn_envelope_def, field)

static const dn_text_option texts[] = {
    DN_CHANGES_OPTION(dn_envelope_def),
    {TEXT("gripper", dn_option_set_once, gripper), "NAME",
     "Which gripper (default: the first to hold a carton)"},
    {TEXT("carton", dn_option_set_once, carton), "NAME", "Which carton (default: the first to be held)"},
    {TEXT("direction", add_direction, own_directions), "WRENCH",
     "An axis, as in -fz, or six numbers, as in 10,0,-20,0,1,0; may be repeated"},
    {TEXT("slice", add_slice, slices), "AXIS,AXIS",
     "A plane to plot; may be repeated (default: fx,fz and fx,ty and tx,ty)"},
    {TEXT("path", add_paths, paths), "NAMES",
     "Of chirp, preload, cycles and rigid, those to run beside the ramp (default: all)"},
    {TEXT("preload", set_preload, preload), "WRENCH",
     "Six numbers (default: a pull of half what the grasp bears)"},
    {0},
};

const dn_option_set dn_envelope_options = {"envelope", sizeof(dn_envelope_def), NULL, texts,
                                           dn_envelope_table};
