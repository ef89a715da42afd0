#include "jobs/calibrate_unknowns.h"

#include "formats/text/names.h"
#include "formats/text/setting_text.h"

#include <float.h>
#include <string.h>

#define USUAL_FACTOR 10

typedef struct choosing {
    const char *path; /* of the scene */
    const dn_scene_numbers *numbers;
    const dn_rig *rig;
    dn_model *model;
} choosing;

/* How far a quantity with no natural zero may move, unless bounds are given. */
static double usual_reach(const dn_scene_number *number)
{
    const char *unit = number->unit ? number->unit : "", *key = strrchr(number->path, '.');
    if (strcmp(number->path, "delay") == 0)
        return 0.05;
    if (key && (strcmp(key, ".time") == 0 || strcmp(key, ".start") == 0))
        return 0.5;
    if (number->low >= 0)
        return 0;
    return strcmp(unit, "m") == 0 ? 0.02 : strcmp(unit, "degrees") == 0 ? 10 : 0;
}

static _Noreturn void refuse(dn_context *context, const char *text, const char *why)
{
    dn_fail(context, DN_INVALID_INPUT, "--fit %s: %s", dn_name_as_label(context, text), why);
}

static dn_scene_number find_number(dn_context *context, const choosing *self, const char *name)
{
    if (strcmp(name, "delay") == 0)
        return (dn_scene_number){"delay", "s", self->model->delay, -10, 10, false};
    if (strcmp(name, "none") == 0)
        refuse(context, name, "it must stand alone; remove it, or the other names");
    const dn_scene_number *number = dn_scene_find_number(self->numbers, name);
    if (number)
        return *number;
    if (dn_scene_find_number(self->numbers, dn_format(context, "%s[0]", name)))
        refuse(context, name, dn_format(context, "it is a vector; name a component, as in %s[0]", name));
    dn_texts paths = {0}, endings = {0};
    for (const dn_scene_number *known = self->numbers->items;
         known < self->numbers->items + self->numbers->count; known++) {
        const char *key = strrchr(known->path, '.'), *typed = strrchr(name, '.');
        DN_PUSH(context, paths, known->path);
        if (key && strcmp(key + 1, typed ? typed + 1 : name) == 0)
            DN_PUSH(context, endings, known->path);
    }
    const dn_texts *near = endings.count > 0 ? &endings : &paths;
    const char *advice = dn_suggest(context, name, near->items, near->count);
    refuse(context, name,
           dn_format(context, "%s has no such number; %s", self->path,
                     strlen(advice) < 200 ? advice : "write a path as --set takes it, as in tool.friction"));
}

static double read_bound(dn_context *context, const char *whole, const dn_scene_number *number,
                         const char *text)
{
    bool is_length = number->unit && strcmp(number->unit, "m") == 0;
    dn_parameter any = {
        .type = is_length ? DN_PARAMETER_LENGTH : DN_PARAMETER_NUMBER, .low = -DBL_MAX, .high = DBL_MAX};
    dn_setting setting = {0};
    dn_setting_from_text(context, &any, text, 0, &setting);
    double value = dn_length_in_metres(setting.numbers[0], setting.units[0], NAN);
    if (!setting.stated || !(value >= number->low && value <= number->high))
        refuse(context, whole,
               dn_format(context, "a bound must be a number from %g to %g%s%s", number->low, number->high,
                         number->unit ? " " : "", number->unit ? number->unit : ""));
    return value;
}

static void read_bounds(dn_context *context, const char *whole, const dn_scene_number *number,
                        const char *text, dn_fit_parameter *unknown)
{
    const char *dots = strstr(text, "..");
    if (!dots)
        refuse(context, whole,
               "write bounds as in tool.friction=0.2..1.2; --set gives the value to start from");
    unknown->low = read_bound(context, whole, number, dn_format(context, "%.*s", (int)(dots - text), text));
    unknown->high = read_bound(context, whole, number, dots + 2);
    if (!(unknown->high - unknown->low > 1e-9 * fabs(unknown->high)))
        refuse(context, whole, "the second bound must be over the first");
    unknown->has_given_bounds = true;
    if (!(unknown->start >= unknown->low && unknown->start <= unknown->high))
        unknown->start =
            unknown->low > 0 ? sqrt(unknown->low * unknown->high) : (unknown->low + unknown->high) / 2;
}

static void guess_bounds(dn_context *context, const dn_scene_number *number, dn_fit_parameter *unknown)
{
    double reach = usual_reach(number), start = number->value;
    if (isnan(start) || (reach == 0 && (start <= 0 || number->low < 0)))
        refuse(context, number->path,
               dn_format(context,
                         "its value in the scene does not suggest a range; give one, as in %s=LOW..HIGH",
                         number->path));
    unknown->low = dn_max(reach > 0 ? start - reach : start / USUAL_FACTOR, number->low);
    unknown->high = dn_min(reach > 0 ? start + reach : start * USUAL_FACTOR, number->high);
}

static void add_unknown(dn_context *context, const choosing *self, const char *text)
{
    const char *equals = dn_scene_find_number(self->numbers, text) ? NULL : strrchr(text, '=');
    dn_scene_number number =
        find_number(context, self, equals ? dn_format(context, "%.*s", (int)(equals - text), text) : text);
    if (number.is_whole || strcmp(number.path, "step") == 0 || strcmp(number.path, "substep") == 0)
        refuse(context, text, "it is a count or a step, which cannot be fitted; give it with --set");
    dn_model *model = self->model;
    for (int i = 0; i < model->count; i++)
        if (strcmp(model->unknowns[i].name, number.path) == 0)
            refuse(context, text, "it is named twice; keep one");
    if (model->count == DN_MAX_FITTED)
        dn_fail(context, DN_LIMIT_EXCEEDED, "--fit names too many parameters; give at most %d",
                DN_MAX_FITTED);
    dn_fit_parameter *unknown = &model->unknowns[model->count++];
    *unknown = (dn_fit_parameter){number.path, number.unit, number.value,
                                  .is_delay = strcmp(number.path, "delay") == 0};
    if (equals)
        read_bounds(context, text, &number, equals + 1, unknown);
    else
        guess_bounds(context, &number, unknown);
}

static void add_if_positive(dn_context *context, const choosing *self, const char *object, const char *key)
{
    const dn_scene_number *number =
        object ? dn_scene_find_number(self->numbers, dn_format(context, "%s.%s", object, key)) : NULL;
    if (number && number->value > 0)
        add_unknown(context, self, number->path);
}

static void add_usual(dn_context *context, const choosing *self)
{
    const dn_rig *rig = self->rig;
    add_if_positive(context, self, rig->gripper, "friction");
    add_if_positive(context, self, rig->gripper, "cup.lateral_stiffness");
    add_if_positive(context, self, rig->gripper, "seal.slip_life");
    add_if_positive(context, self, rig->carton, "contents.mass");
    add_if_positive(context, self, rig->carton, "board.porosity");
    if (!rig->carton)
        add_if_positive(context, self, rig->gripper, "air.ejectors");
}

/* An object's name may hold a comma, so a piece that names no number takes in the next if that makes one. */
static size_t name_length(dn_context *context, const choosing *self, const char *text)
{
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        const char *start = dn_format(context, "%.*s", (int)(comma + 1 - text), text);
        bool goes_on = false;
        for (int i = 0; i < self->numbers->count && !goes_on; i++)
            goes_on = strncmp(self->numbers->items[i].path, start, strlen(start)) == 0;
        if (!goes_on)
            return (size_t)(comma - text);
    }
    return strlen(text);
}

void dn_choose_unknowns(dn_context *context, const dn_calibration *calibration,
                        const dn_scene_numbers *numbers, dn_texts fits)
{
    const choosing *self = &(choosing){calibration->path, numbers, &calibration->rig, calibration->model};
    if (fits.count == 0)
        add_usual(context, self);
    if (fits.count == 1 && strcmp(fits.items[0], "none") == 0)
        return;
    for (int i = 0; i < fits.count; i++) {
        const char *text = dn_name_as_utf8(context, fits.items[i]);
        if (!text[strspn(text, ", ")])
            refuse(context, text, "name a parameter, as in tool.friction, or give none");
        while (*(text += strspn(text, ", "))) {
            size_t length = name_length(context, self, text), trimmed = length;
            while (text[trimmed - 1] == ' ')
                trimmed--;
            add_unknown(context, self, dn_format(context, "%.*s", (int)trimmed, text));
            text += length;
        }
    }
}
