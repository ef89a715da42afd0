#include "formats/text/json_in.h"

#include "core/base/ascii.h"
#include "formats/text/input.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 1 << 26,
    ITEMS_PER_POLL = 1024
};

static void check_size(dn_context *context, const dn_json_file *file, size_t bytes)
{
    if (bytes > MAX_FILE_BYTES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s: larger than the limit of %d MiB; check that it is the right file, or move its meshes "
                "and motions into files of their own",
                file->path, MAX_FILE_BYTES >> 20);
}

static dn_bytes read_bytes(dn_context *context, const dn_json_file *file)
{
    if (file->contents) {
        check_size(context, file, file->size);
        return dn_copy_bytes(context, file->contents, file->size);
    }
    struct stat status;
    if (stat(file->path, &status) == 0)
        check_size(context, file, (size_t)status.st_size);
    dn_bytes bytes = dn_read_file(context, AT_FDCWD, file->path, MAX_FILE_BYTES + 1);
    if (!bytes.at)
        dn_fail(context, DN_IO_ERROR, "%s: cannot read it: %s", file->path, strerror(errno));
    check_size(context, file, bytes.count);
    return bytes;
}

static const char *read_text(dn_context *context, const dn_json_file *file)
{
    dn_bytes bytes = dn_decode_text(context, read_bytes(context, file));
    if (strlen(bytes.at) < bytes.count)
        dn_fail(context, DN_INVALID_INPUT, "%s: not text; give a JSON file saved as UTF-8", file->path);
    const char *text = dn_name_as_utf8(context, bytes.at);
    dn_release(context, bytes.at);
    return text;
}

static const char *syntax_remedy(const json_error_t *error)
{
    if (json_error_code(error) == json_error_duplicate_key)
        return "keep one of the two";
    if (json_error_code(error) == json_error_premature_end_of_input)
        return "the file is empty or cut short, or lacks a closing bracket";
    return "JSON takes straight double quotes, commas between items but not after the last, and no comments";
}

static _Noreturn void fail_for_memory(dn_context *context, const char *prefix)
{
    dn_fail(context, DN_OUT_OF_MEMORY, "%sout of memory; allow more, or give a smaller file", prefix);
}

/* Fails if Jansson's error is one of memory or of nesting, and not of syntax. */
static void refuse_size(dn_context *context, const char *prefix, const json_error_t *error)
{
    if (!error->text[0] || json_error_code(error) == json_error_out_of_memory)
        fail_for_memory(context, prefix);
    if (json_error_code(error) == json_error_stack_overflow)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%sline %d, column %d: brackets nest deeper than the limit of %d; check that it is the right "
                "file, or write it again",
                prefix, error->line, error->column, JSON_PARSER_MAX_DEPTH);
}

dn_json_file dn_json_file_or_text(const char *path, const char *text)
{
    return (dn_json_file){.path = path, .contents = text, .size = text ? strlen(text) : 0};
}

typedef struct feed {
    const char *next, *end;
    const dn_run_def *run;
    bool saw_shortage;
} feed;

/* Unlike json_loadb, a callback can stop Jansson, and can see in errno that it ran short of memory. Jansson
 * clears errno when it converts a number, so a block ends with a number's digits. */
static size_t give_block(void *buffer, size_t room, void *argument)
{
    feed *self = argument;
    self->saw_shortage = self->saw_shortage || errno == ENOMEM;
    if (self->next == self->end || dn_is_stopped(self->run))
        return 0;
    const char *start = self->next, *end = (size_t)(self->end - start) < room ? self->end : start + room;
    const char *c = start + 1;
    while (c < end && (!dn_is_digit(c[-1]) || dn_is_digit(*c)))
        c++;
    self->next = c;
    memcpy(buffer, start, (size_t)(c - start));
    return (size_t)(c - start);
}

/* Jansson may have dropped a character and gone on. But malloc also sets errno when it finds room at a
 * second try, so a result stands if it comes again. */
static bool is_reproducible(const char *text, size_t length, size_t flags, const json_t *value,
                            const json_error_t *first)
{
    json_error_t second;
    json_t *again = json_loadb(text, length, flags, &second);
    bool is_same =
        value ? json_equal(value, again) : !again && first->line > 0 && first->position == second.position;
    json_decref(again);
    return is_same;
}

json_t *dn_json_parse(dn_context *context, const char *prefix, const char *text, size_t length, size_t flags,
                      json_error_t *error)
{
    feed self = {text, text + length, dn_run_of(context), false};
    errno = 0;
    json_t *value = json_load_callback(give_block, &self, flags, error);
    if (!value)
        dn_poll(context);
    if ((self.saw_shortage || errno == ENOMEM) && !is_reproducible(text, length, flags, value, error)) {
        json_decref(value);
        fail_for_memory(context, prefix);
    }
    if (!value)
        refuse_size(context, prefix, error);
    return value;
}

dn_json_node dn_json_load(dn_context *context, dn_json_file *file)
{
    const char *text = read_text(context, file);
    dn_json_check_lists(context, file->path, text, file->limits);
    json_error_t error;
    file->root = dn_json_parse(context, dn_format(context, "%s: ", file->path), text, strlen(text),
                               JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!file->root)
        dn_fail(context, DN_INVALID_INPUT, "%s: line %d, column %d: %s; %s", file->path, error.line,
                error.column, error.text, syntax_remedy(&error));
    return (dn_json_node){context, file->path, "", file->root};
}

void dn_json_unload(dn_json_file *file)
{
    json_decref(file->root);
    *file = (dn_json_file){.path = file->path};
}

void dn_json_fail_as(dn_json_node node, dn_status status, const char *message)
{
    dn_fail(node.context, status == DN_IO_ERROR ? DN_INVALID_INPUT : status, "%s: %s%s%s", node.path,
            node.place, *node.place ? ": " : "", message);
}

void dn_json_fail(dn_json_node node, const char *format, ...)
{
    dn_error error;
    va_list arguments;
    va_start(arguments, format);
    dn_error_set_list(&error, DN_INVALID_INPUT, format, arguments);
    va_end(arguments);
    dn_json_fail_as(node, DN_INVALID_INPUT, error.message);
}

static void expect(dn_json_node node, bool is_right, const char *wanted)
{
    if (!is_right)
        dn_json_fail(node, "%s; give %s", node.value ? "the wrong kind of value" : "missing", wanted);
}

static dn_json_node child(dn_json_node parent, const char *place, json_t *value)
{
    return (dn_json_node){parent.context, parent.path, place, json_is_null(value) ? NULL : value};
}

dn_json_node dn_json_member(dn_json_node object, const char *key)
{
    expect(object, json_is_object(object.value), "an object, in { }");
    return child(object, dn_format(object.context, "%s%s%s", object.place, *object.place ? "." : "", key),
                 json_object_get(object.value, key));
}

dn_json_node dn_json_element(dn_json_node array, int index)
{
    if (index % ITEMS_PER_POLL == ITEMS_PER_POLL - 1)
        dn_poll(array.context);
    return child(array, dn_format(array.context, "%s[%d]", array.place, index),
                 json_array_get(array.value, (size_t)index));
}

int dn_json_length(dn_json_node array)
{
    expect(array, !array.value || json_is_array(array.value), "a list, in [ ]");
    return (int)json_array_size(array.value);
}

const char *dn_json_text(dn_json_node node)
{
    expect(node, json_is_string(node.value), "text, in double quotes");
    return dn_format(node.context, "%s", json_string_value(node.value));
}

static int find(const char *word, const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

int dn_json_choose(dn_json_node node, const char *const *words, int count)
{
    const char *word = dn_json_text(node);
    int index = find(word, words, count);
    if (index < 0)
        dn_json_fail(node, "\"%s\" is not known to this version; %s", dn_name_as_label(node.context, word),
                     dn_suggest(node.context, word, words, count));
    return index;
}

void dn_json_allow(dn_context *context, dn_json_keys *keys, dn_table table)
{
    for (int row = 0; row < table.count; row++)
        DN_PUSH(context, *keys, table.rows[row].name);
}

void dn_json_refuse_other_keys(dn_json_node object, const dn_json_keys *keys)
{
    expect(object, json_is_object(object.value), "an object, in { }");
    for (void *at = json_object_iter(object.value); at; at = json_object_iter_next(object.value, at)) {
        const char *key = json_object_iter_key(at);
        if (find(key, keys->items, keys->count) < 0)
            dn_json_fail(object, "unknown key \"%s\"; %s", dn_name_as_label(object.context, key),
                         dn_suggest(object.context, key, keys->items, keys->count));
    }
}

static void read_component(dn_json_node node, const dn_parameter *parameter, int component,
                           dn_setting *setting)
{
    const json_t *value = node.value;
    expect(node, json_is_number(value) || json_is_string(value) || json_is_boolean(value),
           dn_parameter_expectation(node.context, parameter));
    const char *text =
        json_is_boolean(value) ? json_is_true(value) ? "true" : "false" : json_string_value(value);
    const char *fault =
        text ? dn_setting_from_text(node.context, parameter, text, component, setting)
             : dn_setting_from_number(node.context, parameter, json_number_value(value), component, setting);
    if (fault)
        dn_json_fail(node, "%s", fault);
}

void dn_json_check_version(dn_json_node root, int newest)
{
    static const dn_parameter version = {
        .name = "version", .type = DN_PARAMETER_INTEGER, .low = 1, .high = 1000};
    dn_json_node node = dn_json_member(root, version.name);
    dn_setting setting = {0};
    if (node.value)
        read_component(node, &version, 0, &setting);
    if (setting.numbers[0] > newest)
        dn_json_fail(node, "%d is newer than this Dunnage, which reads up to %d; update Dunnage",
                     (int)setting.numbers[0], newest);
}

void dn_json_read_settings(dn_json_node object, dn_table table, dn_settings *settings)
{
    for (int row = 0; row < table.count; row++) {
        const dn_parameter *parameter = &table.rows[row];
        dn_json_node node = dn_json_member(object, parameter->name);
        if (!node.value && !parameter->required)
            continue;
        if (parameter->components == 0) {
            read_component(node, parameter, 0, &settings->at[row]);
            continue;
        }
        expect(node, json_array_size(node.value) == (size_t)parameter->components,
               dn_format(node.context, "a list of %d values, each %s", parameter->components,
                         dn_parameter_expectation(node.context, parameter)));
        for (int i = 0; i < parameter->components; i++)
            read_component(dn_json_element(node, i), parameter, i, &settings->at[row]);
    }
}
