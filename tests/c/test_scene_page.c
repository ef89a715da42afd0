/* docs/scenes.md has each parameter table as the library holds it. A failure prints the table to paste in. */
#include "carton/parameters.h"
#include "io/scene_file.h"
#include "io/setting_text.h"
#include "io/writer.h"
#include "shell/parameters.h"
#include "suction/parameters.h"
#include "world/parameters.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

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

static void compare_tables(dn_context *context, void *argument)
{
    const char *page = argument;
    dn_table keyframe = dn_keyframe_table();
    const dn_table tables[] = {dn_scene_table(),
                               dn_world_table(),
                               dn_body_table(),
                               dn_body_shape_table(DN_SHAPE_BOX),
                               dn_body_shape_table(DN_SHAPE_CAPSULE),
                               dn_carton_table(),
                               dn_board_table(),
                               dn_contents_table(),
                               dn_gripper_table(),
                               dn_cup_table(),
                               dn_seal_table(),
                               dn_air_table(),
                               dn_film_table(),
                               dn_film_material_table(),
                               dn_film_air_table(),
                               dn_pin_table(),
                               dn_adhesive_table(),
                               dn_chirp_table(),
                               dn_trajectory_table(),
                               dn_scene_trajectory_table(),
                               dn_load_table()};
    int missing = 0;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        dn_writer rows = dn_writer_in_memory(context);
        for (int row = 0; row < tables[i].count; row++)
            put_row(&rows, &tables[i].rows[row]);
        if (!strstr(page, dn_writer_text(&rows))) {
            printf("docs/scenes.md lacks:\n%s", dn_writer_text(&rows));
            missing++;
        }
    }
    /* A keyframe's defaults are those of the one before, so only its keys are compared. */
    for (int row = 0; row < keyframe.count; row++)
        missing += !strstr(page, dn_format(context, "| `drive[].%s` |", keyframe.rows[row].name));
    if (missing > 0)
        dn_fail(context, DN_INVALID_INPUT, "the page is out of date");
}

static void the_page_agrees_with_the_tables(void **state)
{
    (void)state;
    static char page[1 << 17];
    FILE *file = fopen(DN_TEST_DATA "/../../docs/scenes.md", "rb");
    size_t length = file ? fread(page, 1, sizeof page - 1, file) : 0;
    if (file)
        fclose(file);
    assert_true(length > 0);
    assert_int_equal(dn_run(NULL, compare_tables, page, NULL), DN_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_agrees_with_the_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
