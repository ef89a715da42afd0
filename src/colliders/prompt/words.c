/* The tokenizer, with the parsing of numbers, fractions and units of length. */
#include "colliders/prompt/words.h"

#include "core/base/ascii.h"

#include <string.h>

enum {
    LONGEST_SET_PHRASE = 3
};

#define INCH 0.0254

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Each byte of another script counts as a letter, so no character is ever cut. */
static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || is_upper(c) || (unsigned char)c >= 0x80;
}

static char lower(char c)
{
    return is_upper(c) ? (char)(c - 'A' + 'a') : c;
}

/* These map typographic signs to plain ones of the same length in bytes. A _ is a byte to skip. */
static const char *const signs[][2] = {
    {"\xE2\x80\x98", "  '"}, {"\xE2\x80\x99", "'__"}, {"\xE2\x80\x9C", "\"  "}, {"\xE2\x80\x9D", "\"  "},
    {"\xE2\x80\xB3", "'' "}, {"\xE2\x80\x93", " , "}, {"\xE2\x80\x94", " , "},  {"\xE2\x80\x91", "-  "},
    {"\xE2\x80\xA6", ".  "}, {"\xE2\x80\xA2", ".  "}, {"\xE2\x80\xAF", "   "},  {"\xE2\x80\x89", "   "},
    {"\xEF\xBB\xBF", "   "}, {"\xE2\x8C\x80", "   "}, {"\xC2\xA0", "  "},       {"\xC3\x97", "x "},
    {"\xC2\xB1", "+-"},      {"\xC3\x98", "  "},      {"\xC3\xB8", "  "},       {"\xC2\xB5", " u"},
    {"\xCE\xBC", " u"},      {"\xC2\xAB", "  "},      {"\xC2\xBB", "  "}};

static char *plain_copy(dn_context *context, const char *prompt)
{
    char *text = dn_format(context, "%s", prompt);
    for (char *at = text; *at; at++) {
        for (size_t i = 0; (unsigned char)*at >= 0x80 && i < sizeof signs / sizeof *signs; i++)
            if (strncmp(at, signs[i][0], strlen(signs[i][0])) == 0)
                memcpy(at, signs[i][1], strlen(signs[i][0]));
        *at = lower(*at);
    }
    return text;
}

static const char *skip_gap(const char *at)
{
    return at + strspn(at, " \t-");
}

/* Steps over the first of the listed words that the text starts with. */
static bool skip_listed(const char **at, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (strncmp(*at, list, length) == 0 &&
            (!is_letter((*at)[length]) || ((*at)[length] == 'x' && dn_is_digit((*at)[length + 1])))) {
            *at += length;
            return true;
        }
    }
    return false;
}

/* This avoids strtod, which follows the locale. A comma is a decimal separator, except as in 1,000. */
static double read_decimal(const char **cursor)
{
    const char *at = *cursor;
    double value = 0, scale = 1;
    for (; dn_is_digit(*at) || (*at == ',' && value > 0 && strspn(at + 1, "0123456789") == 3); at++)
        value = *at == ',' ? value : 10 * value + (*at - '0');
    if ((*at == '.' || *at == ',') && dn_is_digit(at[1]))
        for (at++; dn_is_digit(*at); at++)
            value += (*at - '0') * (scale /= 10);
    *cursor = at;
    return value;
}

static bool read_number(const char **at, double *value)
{
    static const char *const names[] = {"one", "two",   "three", "four", "five",
                                        "six", "seven", "eight", "nine", "ten"};
    static const char *const quarters[] = {"quarter \xC2\xBC", "half \xC2\xBD", "\xC2\xBE"};
    for (int i = 0; i < 10; i++) {
        bool is_quarters = i < 3 && skip_listed(at, quarters[i]);
        if (!is_quarters && !skip_listed(at, names[i]))
            continue;
        const char *article = skip_gap(*at);
        if (is_quarters && skip_listed(&article, "a an"))
            *at = article;
        *value = is_quarters ? (i + 1) / 4.0 : i + 1;
        return true;
    }
    if (!dn_is_digit(**at) && !(**at == '.' && dn_is_digit((*at)[1])))
        return false;
    *value = read_decimal(at);
    const char *next = skip_gap(*at);
    bool is_mixed = dn_is_digit(*next);
    double above = is_mixed ? read_decimal(&next) : *value;
    if (*next == '/' && dn_is_digit(next[1])) {
        next++;
        *value = (is_mixed ? *value : 0) + above / read_decimal(&next);
        *at = next;
    }
    return true;
}

/* Returns the unit in metres, or 0 for none. */
static double read_unit(const char **cursor)
{
    static const struct {
        const char *names;
        double metres;
    } units[] = {{"mm millimetre millimetres millimeter millimeters", 1e-3},
                 {"cm centimetre centimetres centimeter centimeters", 1e-2},
                 {"m metre metres meter meters", 1},
                 {"um micron microns micrometre micrometres micrometer micrometers", 1e-6},
                 {"inch inches \" ''", INCH},
                 {"ft foot feet", 12 * INCH}};
    const char *at = skip_gap(*cursor);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (skip_listed(&at, units[i].names)) {
            *cursor = at;
            return units[i].metres;
        }
    if (!skip_listed(&at, "in"))
        return 0;
    const char *next = skip_gap(at);
    if (skip_listed(&next, "it its the a an each every there this them"))
        return 0;
    *cursor = at + (at[0] == '.' && at[1] == ' ');
    return INCH;
}

/* Reads "9.6 mm", "3/8 inch", "20 x 30 x 10 mm", "2 cm by 5 mm" or the thread "M8". */
static bool read_size(const char **cursor, dn_token *word)
{
    const char *at = *cursor, *end = NULL;
    bool is_thread = at[0] == 'm' && dn_is_digit(at[1]);
    double values[3];
    int count = 0, known = 0;
    for (at += is_thread; count < 3 && read_number(&at, &values[count]);) {
        count++;
        double unit = read_unit(&at);
        if (unit == 0 && is_thread)
            unit = 1e-3;
        for (; unit > 0 && known < count; known++, end = at)
            word->sizes[known] = values[known] * unit;
        at = skip_gap(at);
        if (*at == 'x' || *at == '*')
            at++;
        else if (!skip_listed(&at, "by"))
            break;
        at = skip_gap(at);
    }
    if (!end)
        return false;
    *cursor = end;
    word->size_count = known;
    word->is.role = DN_WORD_SIZE;
    for (int i = 0; i < known; i++)
        if (!(word->sizes[i] > 0 && isfinite(word->sizes[i])))
            word->size_count = 0;
    return true;
}

static const char *read_letters(dn_context *context, const char **cursor, dn_token *word)
{
    const char *start = *cursor, *at = start;
    while (is_letter(*at) || dn_is_digit(*at) || (dn_is_digit(*start) && *at == '.' && dn_is_digit(at[1])))
        at++;
    const char *text = dn_format(context, "%.*s", (int)(at - start), start);
    if (*at == '\'') {
        const char *tail = at + 1 + strspn(at + 1, "_");
        bool is_not = skip_listed(&tail, "t");
        word->is_possessive = !is_not && skip_listed(&tail, "s");
        if (is_not || word->is_possessive || skip_listed(&tail, "ll re ve d m"))
            at = tail;
        if (is_not)
            text = "not";
    }
    *cursor = at;
    return text;
}

static void look_up_words(dn_context *context, dn_tokens *words)
{
    int kept = 0;
    for (int i = 0; i < words->count; i++) {
        dn_token word = words->items[i];
        const char *joined = word.text;
        if (!word.is.role)
            word.is = dn_lexicon_find(word.text);
        for (int first = i, k = i + 1; k < words->count && k < first + LONGEST_SET_PHRASE; k++) {
            joined = dn_format(context, "%s_%s", joined, words->items[k].text);
            dn_lexical_entry is = dn_lexicon_find(joined);
            if (is.role || is.verb || is.term || is.noun) {
                word = (dn_token){joined, word.start, words->items[k].end, is,
                                  .is_possessive = words->items[k].is_possessive};
                i = k;
            }
        }
        words->items[kept++] = word;
    }
    words->count = kept;
}

dn_tokens dn_tokenize(dn_context *context, const char *prompt)
{
    const char *text = plain_copy(context, prompt), *at = text;
    dn_tokens words = {0};
    while (*at) {
        dn_token word = {.start = (int)(at - text)};
        bool ends_sentence = *at == '.' && at > text && is_letter(at[-1]);
        if (!ends_sentence && read_size(&at, &word)) {
            word.text = "";
        } else if (is_letter(*at) || dn_is_digit(*at)) {
            word.text = read_letters(context, &at, &word);
            if (word.text[strspn(word.text, "0123456789")] == '\0')
                word.is.role = DN_WORD_A;
        } else if (strncmp(at, "+-", 2) == 0 || strncmp(at, "+/-", 3) == 0) {
            word.text = "within";
            at += at[1] == '-' ? 2 : 3;
        } else {
            bool is_break = *at == '\n' && (at[1] == '-' || at[1] == '*' || at[1] == '\n');
            word.text = strchr(".;!?", *at) || is_break ? "." : strchr(",:&", *at) ? "," : NULL;
            at++;
        }
        word.end = (int)(at - text);
        if (word.text)
            DN_PUSH(context, words, word);
    }
    DN_PUSH(context, words, (dn_token){.text = ".", .start = (int)(at - text), .end = (int)(at - text)});
    look_up_words(context, &words);
    return words;
}

dn_texts dn_split_name(dn_context *context, const char *name)
{
    dn_texts words = {0};
    for (const char *at = name; at && *at;) {
        int length = 0;
        while (is_letter(at[length]) && !(length > 0 && is_upper(at[length]) && !is_upper(at[length - 1])))
            length++;
        if (length > 0) {
            char *word = dn_format(context, "%.*s", length, at);
            for (int i = 0; i < length; i++)
                word[i] = lower(word[i]);
            DN_PUSH(context, words, word);
        }
        at += length > 0 ? length : 1;
    }
    return words;
}
