#include "formats/text/names.h"

#include "core/base/ascii.h"
#include "core/base/utf8.h"
#include "formats/text/writer.h"

#include <string.h>

enum {
    MAX_IDENTIFIER_BYTES = 48,
    MAX_LABEL_BYTES = 200, /* bytes; MuJoCo refuses names of a few hundred */
    MAX_KNOWN_WORD_BYTES = 40
};

char *dn_name_as_utf8(dn_context *context, const char *name)
{
    size_t length = strlen(name);
    char *text = DN_NEW(context, char, 2 * length + 1);
    dn_copy_as_utf8(text, 2 * length + 1, name, length);
    return text;
}

bool dn_is_unprintable(const unsigned char *c)
{
    return c[0] < 0x20 || c[0] == 0x7F || (c[0] == 0xC2 && c[1] < 0xA0) ||
           (c[0] == 0xE2 && c[1] == 0x80 && (c[2] == 0xA8 || c[2] == 0xA9)) ||
           (c[0] == 0xEF && c[1] == 0xBF && c[2] >= 0xBE);
}

static char *as_line(dn_context *context, const char *name, size_t max_bytes)
{
    dn_writer out = dn_writer_in_memory(context);
    const unsigned char *c = (const unsigned char *)dn_name_as_utf8(context, name);
    for (; *c && out.length < max_bytes; c += dn_utf8_length(c)) {
        if (dn_is_unprintable(c))
            dn_put(&out, "_");
        else
            dn_put_bytes(&out, (const char *)c, dn_utf8_length(c));
    }
    return dn_writer_text(&out);
}

char *dn_name_as_line(dn_context *context, const char *name)
{
    return as_line(context, name, SIZE_MAX);
}

char *dn_name_as_label(dn_context *context, const char *name)
{
    return as_line(context, name, MAX_LABEL_BYTES);
}

char *dn_name_as_identifier(dn_context *context, const char *name, const char *fallback)
{
    dn_writer out = dn_writer_in_memory(context);
    bool after_gap = false;
    for (const char *c = name; *c && out.length < MAX_IDENTIFIER_BYTES; c++) {
        bool kept = dn_is_digit(*c) || (dn_lower_case(*c) >= 'a' && dn_lower_case(*c) <= 'z');
        if (kept && (out.length == 0 ? dn_is_digit(*c) : after_gap))
            dn_put(&out, "_");
        if (kept)
            dn_put_bytes(&out, c, 1);
        after_gap = !kept;
    }
    if (out.length == 0)
        dn_put(&out, fallback);
    return dn_writer_text(&out);
}

char *dn_escape_xml(dn_context *context, const char *label)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    dn_writer out = dn_writer_in_memory(context);
    for (const char *c = label; *c; c++) {
        const char *found = strchr(special, *c);
        if (found)
            dn_put(&out, entities[found - special]);
        else
            dn_put_bytes(&out, c, 1);
    }
    return dn_writer_text(&out);
}

char *dn_escape_string(dn_context *context, const char *text)
{
    dn_writer out = dn_writer_in_memory(context);
    for (const char *c = dn_name_as_utf8(context, text); *c; c++) {
        if (*c == '"' || *c == '\\')
            dn_put(&out, "\\");
        if ((unsigned char)*c < 0x20)
            dn_put_format(&out, "\\u%04x", (unsigned)*c);
        else
            dn_put_bytes(&out, c, 1);
    }
    return dn_writer_text(&out);
}

int dn_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

char *dn_path_stem(dn_context *context, const char *path)
{
    char *stem = dn_format(context, "%s", path + dn_folder_length(path));
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    return stem;
}

/* Returns the Damerau-Levenshtein distance, ignoring case: swapping two neighbours is one edit. */
static size_t edit_distance(const char *word, const char *known)
{
    size_t length = strlen(word), known_length = strnlen(known, MAX_KNOWN_WORD_BYTES);
    size_t rows[3][MAX_KNOWN_WORD_BYTES + 1] = {0};
    for (size_t i = 0; i <= length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= known_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = above[j - 1] + (dn_lower_case(word[i - 1]) != dn_lower_case(known[j - 1]));
                best = above[j] + 1 < best ? above[j] + 1 : best;
                best = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
            }
            if (i > 1 && j > 1 && word[i - 1] == known[j - 2] && word[i - 2] == known[j - 1] &&
                two_above[j - 2] + 1 < best)
                best = two_above[j - 2] + 1;
            row[j] = best;
        }
    }
    return rows[length % 3][known_length];
}

char *dn_suggest(dn_context *context, const char *word, const char *const *known, int count)
{
    const char *letters = word + strspn(word, "-"), *nearest = NULL;
    size_t best_distance = strlen(letters) / 3 + 2;
    for (int i = 0; i < count; i++) {
        const char *known_letters = known[i] + strspn(known[i], "-");
        size_t distance = edit_distance(letters, known_letters);
        if (distance > 2 && strlen(letters) >= 3 && strstr(known_letters, letters))
            distance = 2;
        if (distance < best_distance) {
            best_distance = distance;
            nearest = known[i];
        }
    }
    if (nearest)
        return dn_format(context, "did you mean \"%s\"?", nearest);
    dn_writer out = dn_writer_in_memory(context);
    for (int i = 0; i < count; i++)
        dn_put_format(&out, "%s%s", i ? ", " : "choose from ", known[i]);
    return dn_writer_text(&out);
}

int dn_find_word(dn_context *context, const char *place, const char *kind, const char *word,
                 const char *const *known, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, known[i]) == 0)
            return i;
    dn_fail(context, DN_INVALID_INPUT, "%s: there is no %s \"%.60s\"; %s", place, kind,
            dn_name_as_label(context, word), dn_suggest(context, word, known, count));
}
