/* Generates the tables of docs/scenes.md from the parameter tables. Each follows a line such as
 * "<!-- make docs: carton -->". With --write it rewrites the page; without, it tests that nothing would
 * change.
 */
#include "formats/scene/file.h"
#include "formats/text/setting_text.h"
#include "formats/text/writer.h"
#include "sim/carton/parameters.h"
#include "sim/dynamics/parameters.h"
#include "sim/film/parameters.h"
#include "sim/suction/parameters.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define PAGE DN_TEST_DATA "/../../docs/scenes.md"
#define MARKER "<!-- make docs: "

typedef struct section {
    const char *name;
    dn_table tables[2];
    int uses;
} section;

static char page[1 << 17], fresh[sizeof page];

static void put_row(dn_writer *out, const dn_parameter *row)
{
    char range[160];
    dn_parameter_describe_range(row, range, sizeof range);
    dn_put_format(out, "| `%s` | %s", row->name,
                  row->automatic    ? row->automatic
                  : row->components ? "["
                                    : "");
    for (int i = 0; !row->automatic && i < dn_parameter_count(row); i++) {
        bool is_quoted;
        dn_put_format(out, "%s%s", i > 0 ? ", " : "",
                      dn_setting_text(out->context, row, &(dn_setting){0}, i, &is_quoted));
    }
    dn_put_format(out, "%s | %s | %s |\n", row->components && !row->automatic ? "]" : "", range,
                  row->meaning);
}

static void put_section(dn_writer *out, section *one)
{
    dn_put(out, "| Key | Default | Range | Meaning |\n|---|---|---|---|\n");
    for (int i = 0; i < 2; i++)
        for (int row = 0; row < one->tables[i].count; row++)
            put_row(out, &one->tables[i].rows[row]);
    one->uses++;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static void generate(dn_context *context, void *argument)
{
    (void)argument;
    section sections[] = {
        {"scene", .tables = {dn_scene_table(), dn_world_table()}},
        {"body", .tables = {dn_body_table()}},
        {"shape", .tables = {dn_body_shape_table(DN_SHAPE_BOX), dn_body_shape_table(DN_SHAPE_CAPSULE)}},
        {"carton", .tables = {dn_carton_table()}},
        {"board", .tables = {dn_board_table()}},
        {"contents", .tables = {dn_contents_table()}},
        {"gripper", .tables = {dn_gripper_table()}},
        {"cup", .tables = {dn_cup_table()}},
        {"seal", .tables = {dn_seal_table()}},
        {"air", .tables = {dn_air_table()}},
        {"film", .tables = {dn_film_table()}},
        {"material", .tables = {dn_film_material_table()}},
        {"film air", .tables = {dn_film_air_table()}},
        {"pin", .tables = {dn_pin_table()}},
        {"adhesive", .tables = {dn_adhesive_table()}},
        {"chirp", .tables = {dn_chirp_table()}},
        {"trajectory", .tables = {dn_trajectory_table(), dn_scene_trajectory_table()}},
        {"load", .tables = {dn_load_table()}},
    };
    section *end = sections + sizeof sections / sizeof *sections;
    dn_writer out = dn_writer_in_memory(context);
    for (const char *line = page, *next; *line; line = next) {
        next = next_line(line);
        dn_put_bytes(&out, line, (size_t)(next - line));
        if (strncmp(line, MARKER, strlen(MARKER)) != 0)
            continue;
        section *one = sections;
        while (one < end &&
               strncmp(line, dn_format(context, MARKER "%s -->\n", one->name), (size_t)(next - line)) != 0)
            one++;
        if (one == end)
            dn_fail(context, DN_INVALID_INPUT, "no table is called for by %.*s", (int)(next - line), line);
        put_section(&out, one);
        while (*next == '|')
            next = next_line(next);
    }
    for (const section *one = sections; one < end; one++)
        if (one->uses != 1)
            dn_fail(context, DN_INVALID_INPUT, "it needs one line \"" MARKER "%s -->\"", one->name);
    if (snprintf(fresh, sizeof fresh, "%s", dn_writer_text(&out)) >= (int)sizeof fresh)
        dn_fail(context, DN_LIMIT_EXCEEDED, "it is too long");
}

static bool read_and_generate(void)
{
    dn_error error = {.message = "it cannot be read whole"};
    FILE *file = fopen(PAGE, "rb");
    bool is_read = file && fread(page, 1, sizeof page - 1, file) > 0 && feof(file);
    if (file)
        fclose(file);
    if (is_read && dn_run(NULL, generate, NULL, &error) == DN_OK)
        return true;
    fprintf(stderr, "docs/scenes.md: %s\n", error.message);
    return false;
}

static bool write_page(void)
{
    FILE *file = fopen(PAGE ".new", "wb");
    bool is_written = file && fputs(fresh, file) >= 0;
    if (file && fclose(file) == 0 && is_written && rename(PAGE ".new", PAGE) == 0)
        return true;
    perror("docs/scenes.md");
    return false;
}

static void the_page_is_what_the_tables_give(void **state)
{
    (void)state;
    assert_true(read_and_generate());
    if (strcmp(page, fresh) != 0)
        fail_msg("docs/scenes.md is stale; run \"make docs\"");
}

int main(int count, char **words)
{
    if (count == 2 && strcmp(words[1], "--write") == 0)
        return read_and_generate() && write_page() ? 0 : 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_is_what_the_tables_give)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
