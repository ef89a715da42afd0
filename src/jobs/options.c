/* The handle through which a binding fills a def. */
#include <dunnage/options.h>

#include "core/base/heap.h"
#include "core/base/sized.h"
#include "formats/text/names.h"
#include "jobs/calibrate.h"
#include "jobs/envelope_options.h"
#include "jobs/parts.h"
#include "jobs/run.h"
#include "jobs/task_def.h"

struct dn_options {
    dn_heap memory;
    const dn_option_set *set;
    void *def;
};

typedef struct options_call {
    dn_options *options;
    const char *name, *value;
} options_call;

static void create(dn_context *context, void *argument)
{
    static const dn_option_set *const sets[] = {&dn_collide_options,  &dn_check_options,
                                                &dn_parts_options,    &dn_run_options,
                                                &dn_envelope_options, &dn_calibration_options};
    options_call *call = argument;
    dn_texts names = {0};
    for (size_t i = 0; i < sizeof sets / sizeof sets[0]; i++) {
        DN_PUSH(context, names, sets[i]->command);
        if (strcmp(call->name, sets[i]->command) != 0)
            continue;
        dn_options *options = DN_NEW(context, dn_options, 1);
        *options = (dn_options){.set = sets[i], .def = dn_option_def(context, sets[i], NULL, "")};
        dn_heap_init(&options->memory, NULL);
        dn_keep(context, options);
        dn_keep_all(context, &options->memory);
        call->options = options;
        return;
    }
    dn_fail(context, DN_INVALID_INPUT, "there is no job \"%s\"; %s", dn_name_as_label(context, call->name),
            dn_suggest(context, call->name, names.items, names.count));
}

dn_status dn_options_create(const char *command, dn_options **options, dn_error *error)
{
    if (options)
        *options = NULL;
    if (!command || !options)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_options_create needs a command and a place for the result");
    options_call call = {.name = command};
    dn_status status = dn_run(NULL, create, &call, error);
    *options = call.options;
    return status;
}

static void set(dn_context *context, void *argument)
{
    const options_call *call = argument;
    dn_options *options = call->options;
    dn_texts names = {0};
    dn_option option;
    for (size_t i = 0; dn_option_at(options->set, i, &option); i++) {
        if (strcmp(call->name, option.name) != 0)
            continue;
        dn_option_apply(context, option, options->def, dn_format(context, "%s", call->value));
        dn_keep_all(context, &options->memory);
        return;
    }
    for (size_t i = 0; dn_option_at(options->set, i, &option); i++)
        DN_PUSH(context, names, option.name);
    dn_fail(context, DN_INVALID_INPUT, "%s has no option \"%s\"; %s", options->set->command,
            dn_name_as_label(context, call->name), dn_suggest(context, call->name, names.items, names.count));
}

dn_status dn_options_set(dn_options *options, const char *name, const char *value, dn_error *error)
{
    if (!options || !name || !value)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_options_set needs options, a name and a value; one is NULL");
    return dn_run(NULL, set, &(options_call){options, name, value}, error);
}

bool dn_options_describe(const dn_options *options, size_t index, dn_option_info *info)
{
    static const dn_option_type types[] = {[DN_PARAMETER_NUMBER] = DN_OPTION_NUMBER,
                                           [DN_PARAMETER_LENGTH] = DN_OPTION_LENGTH,
                                           [DN_PARAMETER_INTEGER] = DN_OPTION_INTEGER,
                                           [DN_PARAMETER_SWITCH] = DN_OPTION_SWITCH,
                                           [DN_PARAMETER_CHOICE] = DN_OPTION_CHOICE};
    dn_option option;
    if (!options || !dn_option_at(options->set, index, &option))
        return false;
    const dn_parameter *row = option.parameter;
    dn_option_info own =
        row ? (dn_option_info){sizeof own,      row->name,    types[row->type],
                               row->components, row->choices, row->meaning}
            : (dn_option_info){sizeof own, option.name, DN_OPTION_TEXT, .meaning = option.text->meaning};
    dn_sized_copy(info, &own);
    return true;
}

const void *dn_options_def(const dn_options *options)
{
    return options ? options->def : NULL;
}

void dn_options_destroy(dn_options *options)
{
    if (options)
        dn_heap_clear(&options->memory);
    dn_release_kept(options);
}
