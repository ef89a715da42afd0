#include "formats/text/json_lists.h"

#include "core/base/text.h"
#include "formats/text/names.h"

#include <jansson.h>
#include <string.h>

enum {
    SMALL_BYTES = 1 << 18,
    MAX_KEY_BYTES = 60,
    MAX_BRACKETS = 4000000 /* lists and objects; each takes up to 230 bytes */
};

typedef struct level {
    const char *start, *key;
    int key_length, commas;
    int max_items; /* 0 for an object */
} level;

static int limit_of(const dn_list_limit *limits, const char *key, int length)
{
    for (; limits && limits->key; limits++)
        if (strncmp(limits->key, key, (size_t)length) == 0 && !limits->key[length])
            return limits->max_items;
    return DN_MAX_LIST_ITEMS;
}

/* Returns the closing quote, or the last character. */
static const char *end_of_string(const char *c)
{
    while (c[1] && *++c != '"')
        c += *c == '\\' && c[1];
    return c;
}

static int line_of(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static _Noreturn void refuse_list(dn_context *context, const char *path, const char *text, const level *list)
{
    const char *key = dn_name_as_label(context, dn_format(context, "%.*s", list->key_length, list->key));
    dn_fail(context, DN_LIMIT_EXCEEDED, "%s: line %d: %s has too many items; give at most %d", path,
            line_of(text, list->start), *key ? key : "a list", list->max_items);
}

void dn_json_check_lists(dn_context *context, const char *path, const char *text, const dn_list_limit *limits)
{
    if (strnlen(text, SMALL_BYTES) < SMALL_BYTES)
        return;
    level *levels = DN_NEW(context, level, JSON_PARSER_MAX_DEPTH + 1), *at = levels;
    const char *key = "";
    int key_length = 0, brackets = 0;
    for (const char *c = text; *c; c++) {
        if (*c == '"') {
            key = c + 1;
            c = end_of_string(c);
            key_length = c > key && c - key <= MAX_KEY_BYTES ? (int)(c - key) : 0;
        } else if (*c == '[' || *c == '{') {
            if (at == levels + JSON_PARSER_MAX_DEPTH)
                break;
            if (++brackets > MAX_BRACKETS)
                dn_fail(
                    context, DN_LIMIT_EXCEEDED,
                    "%s: line %d: over the limit of %d lists and objects; move its meshes and motions into "
                    "files of their own",
                    path, line_of(text, c), MAX_BRACKETS);
            *++at = (level){c, key, key_length, 0, *c == '[' ? limit_of(limits, key, key_length) : 0};
            key_length = 0;
        } else if ((*c == ']' || *c == '}') && at > levels) {
            at--;
        } else if (*c == ',') {
            key_length = 0;
            if (++at->commas == at->max_items)
                refuse_list(context, path, text, at);
        }
    }
    dn_release(context, levels);
}
