/* Checks the mesh readers against the values that tests/data/awkward/EXPECTED.tsv gives for each file. */
#include "formats/mesh/text.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"

#include <stdlib.h>
#include <string.h>

#define AWKWARD DN_TEST_DATA "/awkward/"

typedef struct reading {
    dn_mesh_file *file;
    dn_mesh_file_info info;
    dn_mass_properties mass;
} reading;

static reading read_awkward(const char *name, const dn_read_def *def)
{
    char path[1024];
    snprintf(path, sizeof path, AWKWARD "%s", name);
    reading r = {.info.size = sizeof r.info, .mass.size = sizeof r.mass};
    dn_error error;
    if (dn_mesh_file_read(path, def, NULL, &r.file, &error) != DN_OK)
        fail_msg("%s", error.message);
    dn_mesh_file_get_info(r.file, &r.info);
    assert_int_equal(dn_mesh_mass_properties(r.info.mesh, 0.001, NULL, &r.mass, NULL), DN_OK);
    return r;
}

/* `warning` is part of the only warning, or NULL for none. */
static void assert_reads_as(reading r, vec3 low, vec3 sides, double cubic_centimetres, const char *warning)
{
    assert_within(v3_distance(r.info.mesh->box.low, low), 0, 1e-7);
    assert_within(v3_distance(dn_aabb_sides(r.info.mesh->box), sides), 0, 1e-7);
    assert_within(r.mass.volume * 1e6, cubic_centimetres, 1e-4 * cubic_centimetres);
    assert_int_equal(r.info.warning_count, warning != NULL);
    if (warning)
        assert_non_null(strstr(r.info.warnings[0], warning));
    dn_mesh_file_destroy(r.file);
}

#define ORIGIN v3(0, 0, 0)
#define CHANNEL v3(0.06, 0.1, 0.04)

static void each_spelling_of_the_channel_reads_as_the_channel(void **state)
{
    (void)state;
    const char *names[] = {"clean.obj",
                           "quads.obj",
                           "concave_ngon.obj",
                           "negative_indices.obj",
                           "crlf.obj",
                           "bom.obj",
                           "latin1_comment.obj",
                           "missing_mtl.obj",
                           "vertex_colours.obj",
                           "tabs_comments.obj",
                           "split_normals_uv.obj",
                           "solid_header.stl",
                           "UPPER CASE.STL",
                           "ascii.stl",
                           "y_up.glb",
                           "node_transforms.gltf",
                           "instanced.glb",
                           "flipped_normals.obj",
                           "duplicate_faces.obj",
                           "degenerate_faces.obj",
                           "overlapping_parts.obj"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        reading r = read_awkward(names[i], NULL);
        bool is_gltf = strstr(names[i], ".gl");
        assert_int_equal(r.info.up, is_gltf ? DN_UP_Y : DN_UP_Z);
        assert_int_equal(r.info.up_source, is_gltf ? DN_FRAME_FORMAT : DN_FRAME_ASSUMED);
        assert_int_equal(r.info.mesh->triangle_count, r.info.mesh->part_count == 3 ? 36 : 28);
        assert_within(r.mass.centre[2], (30 * 0.0025 + 35 * 0.0225) / 65, 1e-6);
        assert_reads_as(r, ORIGIN, CHANNEL, 65, NULL);
    }
}

static void the_other_shapes_have_their_sizes_and_warnings(void **state)
{
    (void)state;
    assert_reads_as(read_awkward("far_from_origin.obj", NULL), v3(1000, 2000, 50), CHANNEL, 65, NULL);
    assert_reads_as(read_awkward("missing_triangle.obj", NULL), ORIGIN, CHANNEL, 65, "is open");
    assert_reads_as(read_awkward("sealed_cavity.obj", NULL), ORIGIN, CHANNEL, 105, NULL);
    assert_reads_as(read_awkward("convex_box.obj", NULL), ORIGIN, CHANNEL, 240, NULL);
    assert_reads_as(read_awkward("long_thin.obj", NULL), ORIGIN, v3(0.012, 2, 0.008), 52, NULL);
    assert_reads_as(read_awkward("flat_sheet.obj", NULL), ORIGIN, v3(0.06, 0.1, 0), 6, "is open");
    assert_reads_as(read_awkward("thin_foil.obj", NULL), ORIGIN, v3(0.06, 0.1, 0.0001), 0.6, NULL);
    assert_reads_as(read_awkward("open_box.obj", NULL), ORIGIN, CHANNEL, 18.8, "is open");
    assert_reads_as(read_awkward("tube.obj", NULL), v3(-0.02, -0.02, 0), v3(0.04, 0.04, 0.06),
                    12 * sin(DN_PI / 12) * (4 - 2.25) * 6, NULL);

    reading r = read_awkward("rotated.obj", NULL);
    assert_within(r.mass.volume, 65e-6, 1e-10);
    dn_mesh_file_destroy(r.file);

    r = read_awkward("two_links.obj", NULL);
    assert_int_equal(r.info.mesh->part_count, 2);
    assert_string_equal(r.info.mesh->part_names[0], "link_a");
    assert_string_equal(r.info.mesh->part_names[1], "link_b");
    assert_reads_as(r, ORIGIN, v3(0.02, 0.02, 0.1), 39.8, NULL);
}

static void the_caller_overrides_the_unit_and_the_up_axis(void **state)
{
    (void)state;
    assert_reads_as(read_awkward("millimetres.stl", NULL), ORIGIN, v3(60, 100, 40), 65e9,
                    "100 m long; if that is wrong, give the file's unit with --units");
    dn_read_def def;
    dn_read_def_init(&def, sizeof def);
    def.unit = 0.001;
    assert_reads_as(read_awkward("millimetres.stl", &def), ORIGIN, CHANNEL, 65, NULL);
    assert_reads_as(read_awkward("clean.obj", &def), ORIGIN, v3_scale(CHANNEL, 0.001), 65e-9, "--units");
    def.unit = DN_AUTO;
    def.up = DN_UP_Z;
    assert_reads_as(read_awkward("y_up.glb", &def), v3(0, 0, -0.1), v3(0.06, 0.04, 0.1), 65, NULL);
    def.up = DN_UP_Y;
    assert_reads_as(read_awkward("clean.obj", &def), v3(0, -0.04, 0), v3(0.06, 0.04, 0.1), 65, NULL);
}

static void refusals_name_the_file_the_place_and_the_fault(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {AWKWARD "nan_vertex.obj", "line 4: non-finite coordinate"},
        {AWKWARD "bad_index.obj", "line 45: index out of range"},
        {AWKWARD "empty.obj", "empty file"},
        {AWKWARD "truncated.stl", "truncated, the header promises 28 triangles, 14 present"},
        {AWKWARD "missing_bin.gltf", "gone.bin is missing"},
        {AWKWARD "point_cloud.ply", "point cloud: 16 vertices and no faces"},
        {AWKWARD "EXPECTED.tsv", "unknown format"},
        {AWKWARD "absent.obj", "cannot read"},
        {AWKWARD, "directory"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dn_mesh_file *file;
        dn_error error;
        assert_int_not_equal(dn_mesh_file_read(cases[i][0], NULL, NULL, &file, &error), DN_OK);
        assert_null(file);
        if (strstr(error.message, cases[i][0]) != error.message || !strstr(error.message, cases[i][1]))
            fail_msg("\"%s\" lacks \"%s\"", error.message, cases[i][1]);
    }
}

static void numbers_round_as_strtod_rounds_them(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        char text[512], mark;
        double value, exact = ldexp((double)(int64_t)random, i % 200 - 160);
        snprintf(text, sizeof text, i % 3 == 0 ? "%.*e" : i % 3 == 1 ? "%+.*f" : "%.*g", i % 47, exact);
        assert_ptr_equal(dn_parse_number(text, &value, &mark), text + strlen(text));
        assert_true(value == strtod(text, NULL));
    }
}

static dn_status read_and_destroy(const dn_run_def *run, void *path)
{
    dn_mesh_file *file;
    dn_status status = dn_mesh_file_read(path, NULL, run, &file, NULL);
    dn_mesh_file_destroy(file);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    char *paths[] = {AWKWARD "concave_ngon.obj",         AWKWARD "ascii.stl",
                     AWKWARD "millimetres.stl",          AWKWARD "instanced.glb",
                     DN_TEST_DATA "/blocks.3mf",         DN_TEST_DATA "/blocks.fbx",
                     DN_TEST_DATA "/fuzz/dae/seed_skin", DN_TEST_DATA "/fuzz/gltf/seed_skin"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_survives_allocation_failures(read_and_destroy, paths[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_of_the_channel_reads_as_the_channel),
        cmocka_unit_test(the_other_shapes_have_their_sizes_and_warnings),
        cmocka_unit_test(the_caller_overrides_the_unit_and_the_up_axis),
        cmocka_unit_test(refusals_name_the_file_the_place_and_the_fault),
        cmocka_unit_test(numbers_round_as_strtod_rounds_them),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
