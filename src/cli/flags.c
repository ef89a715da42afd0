#include "cli/flags.h"

#include "formats/text/names.h"
#include "formats/text/setting_text.h"
#include "formats/text/writer.h"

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

typedef struct flag {
    const char *name, *short_name;
    dn_option option;
    void *def;
} flag;

typedef struct parser {
    dn_context *context;
    const command *chosen;
    DN_LIST(flag) flags;
    dn_text_option output;
    invocation call;
} parser;

static void add_flag(parser *self, dn_option option, void *def)
{
    const char *name = dn_option_flag(self->context, option.name);
    const char *short_name = strcmp(name, "--help") == 0 ? "-h" : strcmp(name, "--output") == 0 ? "-o" : NULL;
    if (option.parameter || option.text->meaning)
        DN_PUSH(self->context, self->flags, (flag){name, short_name, option, def});
}

static void list_flags(parser *self)
{
    const command *chosen = self->chosen;
    self->call.def = dn_option_def(self->context, chosen->options, NULL, "");
    self->output = (dn_text_option){DN_TEXT_OPTION("output", dn_option_replace, common_options, output),
                                    "DIR", chosen->output_help};
    add_flag(self, (dn_option){"output", .text = &self->output}, &self->call.common);
    dn_option option;
    for (size_t i = 0; dn_option_at(chosen->options, i, &option); i++)
        add_flag(self, option, self->call.def);
    for (int i = 0; i < DN_TABLE(common_rows).count; i++)
        add_flag(self, (dn_option){common_rows[i].name, .parameter = &common_rows[i]}, &self->call.common);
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
    dn_fail(self->context, DN_INVALID_INPUT, "%s has no option %.60s; %s", self->chosen->options->command,
            name, dn_suggest(self->context, name, names, self->flags.count));
}

/* Takes "--name", "--name value" or "--name=value". Returns how many words that was. */
static int take_flag(parser *self, const char *word, const char *next)
{
    size_t name_length = strcspn(word, "=");
    const flag *found = find_flag(self, dn_format(self->context, "%.*s", (int)name_length, word));
    bool is_switch = found->option.parameter && found->option.parameter->type == DN_PARAMETER_SWITCH;
    bool is_joined = word[name_length] == '=', has_next = next && strncmp(next, "--", 2) != 0;
    const char *value = is_joined ? word + name_length + 1 : is_switch ? "true" : has_next ? next : "";
    dn_option_apply(self->context, found->option, found->def, value);
    return is_joined || is_switch ? 1 : 2;
}

static void check_usage(const parser *self)
{
    const command *chosen = self->chosen;
    const char *usage =
        dn_format(self->context, "usage: dunnage %s %s", chosen->options->command, chosen->operands);
    if (self->call.operands.count < chosen->min_operands)
        dn_fail(self->context, DN_INVALID_INPUT, "a file is missing; %s", usage);
    if (self->call.operands.count > chosen->max_operands)
        dn_fail(self->context, DN_INVALID_INPUT, "\"%s\" is one word too many; %s",
                self->call.operands.items[chosen->max_operands], usage);
}

/* "--tolerance 2 mm" would otherwise mean 2 m, and a mesh called mm. */
static void refuse_detached_unit(const parser *self, const char *number, const char *word)
{
    static const char *const units[] = {"cm", "mm", "um", "in", "%"};
    bool is_number = *number && strspn(number, "0123456789.") == strlen(number);
    for (size_t i = 0; is_number && i < sizeof units / sizeof *units; i++)
        if (strcmp(word, units[i]) == 0)
            dn_fail(self->context, DN_INVALID_INPUT, "\"%s %s\" is two words; write %s%s", number, word,
                    number, word);
}

invocation parse_arguments(dn_context *context, const command *chosen, int count, const char *const *words)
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
    if (!self.call.common.help)
        check_usage(&self);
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
    const dn_parameter *parameter = shown->option.parameter;
    const char *form = dn_format(context, "  %s%s%s %s", shown->short_name ? shown->short_name : "",
                                 shown->short_name ? ", " : "", shown->name,
                                 parameter ? value_hint(context, parameter) : shown->option.text->value);
    fprintf(out, "%-*s %s\n", HELP_INDENT, form,
            parameter ? parameter->meaning : shown->option.text->meaning);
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
    fprintf(out, "usage: dunnage %s %s [options]\n\n%s.\n%s\n\n", chosen->options->command, chosen->operands,
            chosen->summary, chosen->details);
    for (int i = 0; i < self.flags.count; i++)
        print_flag_help(context, out, &self.flags.items[i]);
    if (chosen->options->takes_task_setting)
        fprintf(out,
                "\nA length L is 2mm, 0.002 (metres), or 1.5%% of the longest side of the mesh's bounding "
                "box.\n");
}
