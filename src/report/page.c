#include "report/page.h"

#include "formats/text/names.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_DATA_BYTES = 9000000, /* the rest of the 10 MB is for the script, and for small items */
    MAX_JSON_BYTES = 1000000,
    MAX_TEXT_BYTES = 1500,
    MAX_ITEMS = 2000,
    FEW_ITEMS = 8, /* a vector, which is never cut */
    MAX_DEPTH = 16,
    MAX_COLUMNS = 16,
    ITEM_BYTES = 2000 /* of the keys round an item's arrays */
};

dn_page *dn_page_create(dn_context *context, const char *kind, const char *title)
{
    dn_page *page = DN_NEW(context, dn_page, 1);
    *page = (dn_page){context, title, dn_writer_in_memory(context), {.writer = &page->data}, false};
    dn_json_open(&page->json, NULL, '{');
    dn_json_string(&page->json, "kind", kind);
    dn_json_string(&page->json, "release", dn_version());
    dn_page_text(page, "title", title);
    return page;
}

bool dn_page_has_room(dn_page *page, size_t bytes)
{
    bool fits = page->data.length + bytes / 3 * 4 + ITEM_BYTES <= MAX_DATA_BYTES;
    page->is_cut |= !fits;
    return fits;
}

/* How many bytes of a JSON string, from `text` on, are the folders of an absolute path. They must be this
 * machine's, since a path may hold spaces, and a name such as /robot/tool is no path. */
static size_t folders_at(const char *text)
{
    char path[PATH_MAX];
    size_t found = 0, length = 0;
    struct stat facts;
    for (size_t i = 0; *text == '/' && text[i] != '"' && length + 1 < sizeof path; i++) {
        i += text[i] == '\\';
        path[length++] = text[i];
        path[length] = '\0';
        if (text[i] != '/' || i == 0)
            continue;
        if (stat(path, &facts) != 0)
            break;
        found = i + 1;
    }
    return found;
}

/* Copies the JSON string at `text`, and returns what follows it. With no "<", it cannot end the script
 * element that holds it. A page is for mailing, so of an absolute path only the last name is kept. */
static const char *put_string(dn_writer *out, const char *text, size_t most)
{
    size_t limit = out->length + most;
    bool is_cut = false;
    dn_put_bytes(out, text++, 1);
    for (size_t length; *text != '"'; text += length) {
        length = strchr("\"' =(", text[-1]) ? folders_at(text) : 0;
        if (length > 0)
            continue;
        length = *text != '\\' ? 1 : text[1] == 'u' ? 6 : 2;
        is_cut = is_cut || (out->length >= limit && (*text & 0xc0) != 0x80);
        if (!is_cut)
            dn_put_bytes(out, *text == '<' ? "\\u003c" : text, *text == '<' ? 6 : length);
    }
    dn_put(out, is_cut ? "\\u2026\"" : "\"");
    return text + 1;
}

static void put_quoted(dn_page *page, const char *key, const char *text, size_t most)
{
    char *escaped = dn_escape_string(page->context, text),
         *quoted = dn_format(page->context, "\"%s\"", escaped);
    dn_json_start(&page->json, key);
    put_string(&page->data, quoted, most);
    dn_release(page->context, quoted);
}

void dn_page_text(dn_page *page, const char *key, const char *text)
{
    put_quoted(page, key, text, MAX_TEXT_BYTES);
}

/* The bracket that closes the list or object in which `text` lies. */
static const char *find_close(const char *text)
{
    for (int depth = 0;; text++) {
        if (*text == '"')
            for (text++; *text != '"';)
                text += *text == '\\' ? 2 : 1;
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (depth < 0)
            return text;
    }
}

void dn_page_json(dn_page *page, const char *key, dn_writer *json)
{
    dn_writer *out = &page->data;
    dn_json_start(&page->json, key);
    size_t limit = out->length + MAX_JSON_BYTES;
    int items[MAX_DEPTH] = {0}, depth = 0; /* negative in an object */
    for (const char *text = dn_writer_text(json); *text;) {
        if (*text == '"') {
            text = put_string(out, text, MAX_TEXT_BYTES);
            continue;
        }
        if (*text == ',' && items[depth] > 0 &&
            items[depth]++ >= (out->length > limit ? FEW_ITEMS : MAX_ITEMS)) {
            text = find_close(text);
            page->is_cut = true;
        }
        if ((*text == '[' || *text == '{') && depth + 1 < MAX_DEPTH)
            items[++depth] = *text == '[' ? 1 : -1;
        depth -= (*text == ']' || *text == '}') && depth > 0;
        if (*text != ' ' && *text != '\n')
            dn_put_bytes(out, text, 1);
        text++;
    }
}

/* Little-endian, in base 64. */
static void put_codes(dn_page *page, const uint32_t *codes, size_t count, size_t bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = DN_NEW(page->context, char, count *bytes / 3 * 4 + 5), *end = text;
    uint32_t waiting = 0;
    int bits = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < bytes; k++) {
            waiting = waiting << 8 | (codes[i] >> 8 * k & 0xff);
            for (bits += 8; bits >= 6; bits -= 6)
                *end++ = digits[waiting >> (bits - 6) & 63];
        }
    }
    if (bits > 0)
        *end++ = digits[waiting << (6 - bits) & 63];
    dn_json_number(&page->json, "bytes", (double)bytes);
    dn_json_start(&page->json, "codes");
    dn_put(&page->data, "\"");
    dn_put_bytes(&page->data, text, (size_t)(end - text));
    dn_put(&page->data, "\"");
    dn_release(page->context, text);
}

static bool is_drawable(double value)
{
    return fabs(value) < 1e150;
}

void dn_page_numbers(dn_page *page, const char *key, const double *values, size_t rows, int columns,
                     dn_page_precision precision)
{
    uint32_t not_a_number = precision == DN_PAGE_FINE ? UINT32_MAX : UINT16_MAX;
    size_t width = (size_t)columns, count = rows * width;
    uint32_t *codes = DN_NEW(page->context, uint32_t, count);
    double lows[MAX_COLUMNS], steps[MAX_COLUMNS];
    for (size_t column = 0; column < width; column++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = column; i < count; i += width)
            if (is_drawable(values[i])) {
                low = values[i] < low ? values[i] : low;
                high = values[i] > high ? values[i] : high;
            }
        lows[column] = low > high ? 0 : low;
        steps[column] = high - low > 1e-150 ? (high - low) / (not_a_number - 1) : 0;
        double scale = steps[column] > 0 ? 1 / steps[column] : 0;
        for (size_t i = column; i < count; i += width)
            codes[i] = is_drawable(values[i]) ? (uint32_t)((values[i] - low) * scale + 0.5) : not_a_number;
    }
    dn_json_open(&page->json, key, '{');
    dn_json_numbers(&page->json, "low", lows, columns);
    dn_json_numbers(&page->json, "step", steps, columns);
    put_codes(page, codes, count, precision);
    dn_json_close(&page->json, '}');
    dn_release(page->context, codes);
}

void dn_page_indices(dn_page *page, const char *key, const uint32_t *values, size_t count)
{
    uint32_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= values[i];
    dn_json_open(&page->json, key, '{');
    put_codes(page, values, count, all > UINT16_MAX ? 4 : 2);
    dn_json_close(&page->json, '}');
}

void dn_page_figure(dn_page *page, const char *key, const dn_figure *figure)
{
    dn_json_open(&page->json, key, '{');
    dn_page_text(page, "title", figure->title);
    dn_json_open(&page->json, "plots", '[');
    for (int i = 0; i < figure->count; i++) {
        dn_writer picture = dn_writer_in_memory(page->context);
        dn_put_figure(&picture, &(dn_figure){NULL, &figure->plots[i], 1, 1});
        /* Escapes lengthen the markup by less than half. */
        if (dn_page_has_room(page, 2 * picture.length))
            put_quoted(page, NULL, dn_writer_text(&picture), MAX_DATA_BYTES);
        dn_release(page->context, picture.text);
    }
    dn_json_close(&page->json, ']');
    dn_json_close(&page->json, '}');
}

/* Copies the template up to a placeholder, and returns what follows that. */
static const char *put_until(dn_writer *out, const char *text, const char *placeholder)
{
    const char *found = strstr(text, placeholder);
    dn_put_bytes(out, text, (size_t)(found - text));
    return found + strlen(placeholder);
}

void dn_put_page(dn_writer *out, dn_page *page)
{
    dn_context *context = page->context;
    dn_json_bool(&page->json, "cut", page->is_cut);
    dn_json_close(&page->json, '}');
    const char *rest = put_until(out, dn_page_template, "{{title}}");
    dn_put(out, dn_escape_xml(context, dn_name_as_label(context, dn_format(context, "%.200s", page->title))));
    rest = put_until(out, rest, "{{style}}");
    dn_put(out, dn_page_style);
    rest = put_until(out, rest, "{{data}}");
    dn_put_bytes(out, page->data.text, page->data.length);
    rest = put_until(out, rest, "{{script}}");
    dn_put(out, dn_page_script);
    dn_put(out, rest);
    dn_release(context, page->data.text);
}
