#include "cli/flags.h"

#include "formats/task/task_file.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_INDENT = 24
};

static const dn_parameter common_rows[] = {
    {DN_FIELD(common_options, threads, INTEGER), .high = 4096, .automatic = "one a processor",
     .meaning = "Threads to use; the result does not depend on it"},
    {DN_FIELD(common_options, force, SWITCH),
     .meaning = "Replace files in the output folder that were edited, or that this command did not write"},
    {DN_FIELD(common_options, json, SWITCH),
     .meaning = "Print the report as JSON, and nothing else, on standard output"},
    {DN_FIELD(common_options, quiet, SWITCH), .meaning = "Print only errors and failed checks"},
    {DN_FIELD(common_options, help, SWITCH), .meaning = "Show this help"},
};

/* Either a parameter and its setting, or a path. */
typedef struct flag {
    const char *name;
    const char *short_name;
    const dn_parameter *parameter;
    dn_setting *setting;
    const char **path;
    const char *path_kind, *path_help;
    dn_texts *paths; /* instead of `path`, for a flag that may be repeated */
} flag;

typedef struct parser {
    dn_context *context;
    const command *chosen;
    DN_LIST(flag) flags;
    invocation call;
    dn_task overrides;
    dn_settings common;
} parser;

static bool is_listed(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void add_table(parser *self, dn_table table, dn_settings *settings, const char *const *only)
{
    for (int row = 0; row < table.count; row++) {
        if (only && !is_listed(only, table.rows[row].name))
            continue;
        char *name = dn_format(self->context, "--%s", table.rows[row].name);
        for (char *c = strchr(name, '_'); c; c = strchr(c, '_'))
            *c = '-';
        DN_PUSH(self->context, self->flags,
                (flag){.name = name,
                       .short_name = strcmp(name, "--help") == 0 ? "-h" : NULL,
                       .parameter = &table.rows[row],
                       .setting = &settings->at[row]});
    }
}

static void list_flags(parser *self)
{
    const command *chosen = self->chosen;
    if (chosen->output_help)
        DN_PUSH(self->context, self->flags,
                (flag){"--output", "-o", NULL, NULL, &self->call.output_folder, "DIR", chosen->output_help,
                       NULL});
    for (int section = 0; chosen->takes_task && section < DN_TASK_SECTIONS; section++)
        add_table(self, dn_task_table((dn_task_section)section), &self->overrides.sections[section],
                  chosen->task_flags);
    if (chosen->takes_task)
        DN_PUSH(self->context, self->flags,
                (flag){"--task", NULL, NULL, NULL, &self->call.task_path, "FILE",
                       "Settings and interactions from a task.json; flags override it", NULL});
    if (chosen->takes_plans) {
        DN_PUSH(self->context, self->flags,
                (flag){"--prompt", NULL, NULL, NULL, &self->call.prompt, "TEXT",
                       "What the robot does with the object, in English", NULL});
        DN_PUSH(self->context, self->flags,
                (flag){"--image", NULL, NULL, NULL, NULL, "FILE",
                       "A picture of it, painted over where detail matters; may be repeated",
                       &self->call.images});
    }
    if (chosen->takes_sets)
        DN_PUSH(self->context, self->flags,
                (flag){"--set", NULL, NULL, NULL, NULL, "PATH=VALUE",
                       "Change a value of the scene, as in box.contents.mass=5; may be repeated",
                       &self->call.sets});
    for (int i = 0; i < MAX_WORD_FLAGS && chosen->word_flags[i].name; i++)
        DN_PUSH(self->context, self->flags,
                (flag){chosen->word_flags[i].name, NULL, NULL, NULL, NULL, chosen->word_flags[i].kind,
                       chosen->word_flags[i].help, &self->call.words[i]});
    add_table(self, chosen->own_table, &self->call.own_settings, NULL);
    add_table(self, DN_TABLE(common_rows), &self->common, NULL);
}

static const flag *find_flag(const parser *self, const char *name)
{
    const char **names = DN_NEW(self->context, const char *, self->flags.count);
    for (int i = 0; i < self->flags.count; i++) {
        const flag *known = &self->flags.items[i];
        if (strcmp(name, known->name) == 0 || (known->short_name && strcmp(name, known->short_name) == 0))
            return known;
        names[i] = known->name;
    }
    dn_fail(self->context, DN_INVALID_INPUT, "%s has no option %.60s; %s", self->chosen->name, name,
            dn_suggest(self->context, name, names, self->flags.count));
}

/* A vector has commas between its components. Returns NULL, or what is wrong. */
static const char *read_setting(dn_context *context, const flag *found, const char *text)
{
    int count = found->parameter->components;
    if (count == 0)
        return dn_setting_from_text(context, found->parameter, text, 0, found->setting);
    const char *fault = NULL;
    for (int i = 0; i < count && !fault; i++) {
        size_t length = strcspn(text, ",");
        if ((text[length] == ',') != (i + 1 < count))
            return dn_format(context, "give %d values with commas between them", count);
        const char *component = dn_format(context, "%.*s", (int)length, text);
        fault = dn_setting_from_text(context, found->parameter, component, i, found->setting);
        text += length + 1;
    }
    return fault;
}

/* Takes "--name", "--name value" or "--name=value". Returns how many words that was. */
static int take_flag(parser *self, const char *word, const char *next)
{
    dn_context *context = self->context;
    size_t name_length = strcspn(word, "=");
    const flag *found = find_flag(self, dn_format(context, "%.*s", (int)name_length, word));
    bool is_switch = found->parameter && found->parameter->type == DN_PARAMETER_SWITCH;
    bool is_joined = word[name_length] == '=';
    const char *value = is_joined ? word + name_length + 1 : is_switch ? "true" : next;
    if (!value || !*value || (!is_joined && strncmp(value, "--", 2) == 0))
        dn_fail(context, DN_INVALID_INPUT, "%.*s needs a value: %s", (int)name_length, word,
                found->parameter                    ? dn_parameter_expectation(context, found->parameter)
                : found->path == &self->call.prompt ? "some words, in quotes"
                : found->paths && strcmp(found->path_kind, "FILE") != 0 ? found->path_kind
                                                                        : "a path");
    if (found->parameter) {
        const char *fault = read_setting(context, found, value);
        if (fault)
            dn_fail(context, DN_INVALID_INPUT, "%s: %s", found->name, fault);
    } else if (found->paths) {
        DN_PUSH(context, *found->paths, value);
    } else if (found->path == &self->call.prompt && self->call.prompt) {
        self->call.prompt = dn_format(context, "%s. %s", self->call.prompt, value);
    } else {
        *found->path = value;
    }
    return is_joined || is_switch ? 1 : 2;
}

static void check_usage(const parser *self)
{
    const command *chosen = self->chosen;
    const char *usage = dn_format(self->context, "usage: dunnage %s %s", chosen->name, chosen->operands);
    if (self->call.operands.count < chosen->min_operands)
        dn_fail(self->context, DN_INVALID_INPUT, "a file is missing; %s", usage);
    if (self->call.operands.count > chosen->max_operands)
        dn_fail(self->context, DN_INVALID_INPUT, "\"%s\" is one word too many; %s",
                self->call.operands.items[chosen->max_operands], usage);
    if (dn_task_states(&self->overrides, DN_TASK_MASS, "mass") &&
        dn_task_states(&self->overrides, DN_TASK_MASS, "density"))
        dn_fail(self->context, DN_INVALID_INPUT, "--mass and --density are both given; keep one");
}

/* "--tolerance 2 mm" would otherwise mean 2 m, and a mesh called mm. */
static void refuse_detached_unit(const parser *self, const char *number, const char *word)
{
    static const char *const units[] = {"cm", "mm", "um", "in", "%", NULL};
    if (*number && strspn(number, "0123456789.") == strlen(number) && is_listed(units, word))
        dn_fail(self->context, DN_INVALID_INPUT, "\"%s %s\" is two words; write %s%s", number, word, number,
                word);
}

invocation parse_arguments(dn_context *context, const command *chosen, int count, const char *const *words,
                           dn_json_file *task_file)
{
    parser self = {.context = context, .chosen = chosen};
    list_flags(&self);
    bool flags_ended = false;
    for (int i = 0; i < count;) {
        if (!flags_ended && strcmp(words[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else if (!flags_ended && words[i][0] == '-' && words[i][1] != '\0') {
            i += take_flag(&self, words[i], i + 1 < count ? words[i + 1] : NULL);
        } else {
            refuse_detached_unit(&self, i > 0 ? words[i - 1] : "", words[i]);
            DN_PUSH(context, self.call.operands, words[i++]);
        }
    }
    dn_table_set_defaults(DN_TABLE(common_rows), &self.call.common);
    dn_table_apply(DN_TABLE(common_rows), &self.common, 0, &self.call.common);
    if (self.call.common.help)
        return self.call;
    check_usage(&self);
    if (self.call.task_path) {
        task_file->path = self.call.task_path;
        task_file->limits = dn_task_list_limits;
        self.call.task = self.call.file_task = dn_task_from_json(dn_json_load(context, task_file));
    }
    dn_task_override(&self.call.task, &self.overrides);
    return self.call;
}

static const char *value_hint(dn_context *context, const dn_parameter *parameter)
{
    if (parameter->components == 3)
        return "X,Y,Z";
    if (parameter->type != DN_PARAMETER_CHOICE)
        return parameter->type == DN_PARAMETER_SWITCH   ? ""
               : parameter->type == DN_PARAMETER_LENGTH ? "L"
                                                        : "N";
    dn_writer hint = dn_writer_in_memory(context);
    for (int i = 0; parameter->choices[i]; i++)
        if (strcmp(parameter->choices[i], "auto") != 0)
            dn_put_format(&hint, "%s%s", hint.length ? "|" : "", parameter->choices[i]);
    return dn_writer_text(&hint);
}

static void print_flag_help(dn_context *context, FILE *out, const flag *shown)
{
    const dn_parameter *parameter = shown->parameter;
    const char *form = dn_format(context, "  %s%s%s %s", shown->short_name ? shown->short_name : "",
                                 shown->short_name ? ", " : "", shown->name,
                                 parameter ? value_hint(context, parameter) : shown->path_kind);
    fprintf(out, "%-*s %s\n", HELP_INDENT, form, parameter ? parameter->meaning : shown->path_help);
    if (!parameter || parameter->type == DN_PARAMETER_SWITCH)
        return;
    char range[160] = "";
    if (parameter->type == DN_PARAMETER_INTEGER || parameter->type == DN_PARAMETER_NUMBER)
        dn_parameter_describe_range(parameter, range, sizeof range);
    bool is_quoted;
    fprintf(out, "%*s (%s%sdefault: %s)\n", HELP_INDENT, "", range, *range ? "; " : "",
            parameter->automatic ? parameter->automatic
                                 : dn_setting_text(context, parameter, &(dn_setting){0}, 0, &is_quoted));
}

void print_command_help(dn_context *context, FILE *out, const command *chosen)
{
    parser self = {.context = context, .chosen = chosen};
    list_flags(&self);
    fprintf(out, "usage: dunnage %s %s [options]\n\n%s.\n%s\n\n", chosen->name, chosen->operands,
            chosen->summary, chosen->details);
    for (int i = 0; i < self.flags.count; i++)
        print_flag_help(context, out, &self.flags.items[i]);
    if (chosen->takes_task)
        fprintf(out,
                "\nA length L is 2mm, 0.002 (metres), or 1.5%% of the longest side of the mesh's bounding "
                "box.\n");
}
