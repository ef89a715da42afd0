/* Tests welding, connected components and orientation. */
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"

#include <string.h>

static double component_volume(const dn_mesh *mesh, int component)
{
    double volume = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 a = dn_mesh_corner(mesh, t, 0), b = dn_mesh_corner(mesh, t, 1), c = dn_mesh_corner(mesh, t, 2);
        if (mesh->triangle_components[t] == (uint32_t)component)
            volume += v3_dot(v3_sub(a, mesh->box.low), dn_triangle_cross(a, b, c)) / 6;
    }
    return volume;
}

/* The soup must give closed components with these volumes, a negative one for a cavity. */
static void assert_components(soup *s, int count, const double *volumes)
{
    dn_mesh *mesh = soup_finish(s);
    assert_int_equal(mesh->component_count, count);
    assert_int_equal(mesh->open_edges, 0);
    for (int component = 0; component < count; component++) {
        assert_true(mesh->components[component].closed);
        assert_int_equal(mesh->components[component].cavity, volumes[component] < 0);
        assert_within(component_volume(mesh, component), fabs(volumes[component]), 1e-8);
    }
    dn_mesh_destroy(mesh);
}

static void add_cube(soup *s, double x, double y, double z, double side)
{
    soup_add_box(s, v3(x, y, z), v3(x + side, y + side, z + side));
}

static void equal_vertices_are_joined_and_repeats_dropped(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    add_cube(&s, -0.0, -0.0, -0.0, 1);
    soup_remove(&s, 17, 7);
    soup_turn_over(&s, 15, 2);
    soup_add_triangle(&s, v3(9, 9, 9), v3(9, 9, 9), v3(0, 0, 0));
    soup_add_triangle(&s, v3(0, 0, 0), v3(1, 0, 0), v3(7, 0, 0));
    dn_mesh *mesh = soup_finish(&s);
    dn_mesh_info info = {.size = sizeof info};
    dn_mesh_get_info(mesh, &info);
    assert_int_equal(info.vertex_count, 8);
    assert_int_equal(info.triangle_count, 12);
    assert_int_equal(info.open_edges, 0);
    assert_true(info.high[0] == 1 && info.high[2] == 1);
    assert_string_equal(info.part_names[1], "b");
    dn_mesh_destroy(mesh);
}

static void a_double_sided_solid_is_one_component(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    add_cube(&s, 0, 0, 0, 1);
    soup_turn_over(&s, 0, 12);
    assert_components(&s, 1, (double[]){1});
}

static void a_zero_area_triangle_that_closes_a_component_stays(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    vec3 a = s.corners[0][0], b = s.corners[0][1], c = s.corners[0][2], middle = v3_lerp(a, b, 0.5);
    s.corners[0][1] = middle;
    soup_add_triangle(&s, middle, b, c);
    soup_add_triangle(&s, a, b, middle);
    assert_components(&s, 1, (double[]){1});
}

static void a_block_of_touching_cubes_stays_cubes(void **state)
{
    (void)state;
    double volumes[27];
    for (int variant = 0; variant < 3; variant++) {
        soup s = {0};
        for (int i = 0; i < 27; i++) {
            int x = i % 3, y = i / 3 % 3, z = i / 9;
            s.part = variant == 1 ? i % 4 : 0;
            add_cube(&s, x, y, z, 1);
            volumes[i] = 1;
        }
        soup_turn_over(&s, 0, variant == 2 ? s.count : 0);
        assert_components(&s, 27, volumes);
    }
}

static void solids_that_stand_on_the_same_face_each_stay_closed(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    soup_add_box(&s, v3(0, 0, 0), v3(1, 1, 2));
    assert_components(&s, 2, (double[]){1, 2});
}

static void one_solid_in_two_parts_is_kept_in_each(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    s.part = 1;
    add_cube(&s, 0, 0, 0, 1);
    assert_components(&s, 2, (double[]){1, 1});
}

static void named_faces_with_mixed_winding_make_one_component(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 2);
    for (int t = 0; t < 12; t++)
        s.parts[t] = t / 3;
    soup_turn_over(&s, 0, 5);
    soup_pose(&s, v3(1000, 2000, 50));
    assert_components(&s, 1, (double[]){8});
}

static void a_fin_leaves_its_solid_closed(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_quad(&s, v3(0, 0, 0), v3(0, 0, 1), v3(-1, -1, 1), v3(-1, -1, 0));
    add_cube(&s, 0, 0, 0, 1);
    dn_mesh *mesh = soup_finish(&s);
    assert_int_equal(mesh->component_count, 2);
    assert_true(!mesh->components[0].closed && mesh->components[1].closed);
    assert_int_equal(mesh->open_edges, 3);
    dn_mesh_destroy(mesh);
}

static void cavities_are_found_whichever_way_the_file_is_wound(void **state)
{
    (void)state;
    for (int inside_out = 0; inside_out < 2; inside_out++) {
        soup s = {0};
        add_cube(&s, 0, 0, 0, 5);
        add_cube(&s, 1, 1, 1, 3);
        add_cube(&s, 2, 2, 2, 1); /* loose in the cavity */
        soup_turn_over(&s, 12, 12);
        soup_turn_over(&s, 0, inside_out ? s.count : 0);
        soup_pose(&s, v3(1000, 2000, 50));
        assert_components(&s, 3, (double[]){125, -27, 1});
    }
}

static void buried_and_mirrored_parts_are_no_cavities(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 5);
    add_cube(&s, 1, 1, 1, 1);
    add_cube(&s, 3, 3, 3.01, 2); /* just breaks the surface */
    add_cube(&s, 8, 0, 0, 1);
    soup_turn_over(&s, 24, 24);
    soup_pose(&s, v3(0, 0, 0));
    assert_components(&s, 4, (double[]){125, 1, 8, 1});
}

static void an_inside_out_open_component_is_flipped(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 0, 0, 0, 1);
    soup_remove(&s, 0, 2);
    soup_turn_over(&s, 0, 10);
    dn_mesh *mesh = soup_finish(&s);
    assert_int_equal(mesh->open_edges, 4);
    assert_within(component_volume(mesh, 0), 1, 1e-12);
    dn_mesh_destroy(mesh);
}

static void assert_refused(const double *vertices, const uint32_t *triangle, size_t count, const char *words)
{
    dn_mesh_def def = {.size = sizeof def,
                       .vertices = vertices,
                       .vertex_count = 3,
                       .triangles = triangle,
                       .triangle_count = count};
    dn_mesh *mesh;
    dn_error error;
    assert_int_not_equal(dn_mesh_create(&def, NULL, &mesh, &error), DN_OK);
    assert_null(mesh);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

static void bad_arrays_are_refused_by_name(void **state)
{
    (void)state;
    const double good[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const uint32_t triangle[] = {0, 1, 2};
    assert_refused(good, triangle, 0, "no triangles");
    assert_refused(good, triangle, (size_t)DN_MAX_TRIANGLES + 1, "at most 10000000 ");
    assert_refused(NULL, triangle, 1, "NULL");
    assert_refused(good, (uint32_t[]){0, 1, 3}, 1, "names vertex 3");
    assert_refused(good, (uint32_t[]){0, 1, 1}, 1, "no triangle has any area");
    assert_refused((double[]){0, 0, 0, 1, 1, 1, 2, 2, 2}, triangle, 1, "no triangle has any area");
    assert_refused((double[]){0, 0, 0, 1, NAN, 0, 0, 1, 0}, triangle, 1, "non-finite coordinate in vertex 1");
    assert_refused((double[]){0, 0, 0, 1e30, 0, 0, 0, 1, 0}, triangle, 1, "check the unit");
    assert_refused((double[]){0, 0, 0, 1e-12, 0, 0, 0, 1e-12, 0}, triangle, 1, "check the unit");
}

static dn_status create_and_weigh(const dn_run_def *run, void *s)
{
    dn_mesh *mesh;
    dn_mass_properties properties = {.size = sizeof properties};
    dn_status status = soup_try_mesh(s, run, &mesh, NULL);
    if (status == DN_OK)
        status = dn_mesh_mass_properties(mesh, 0.001, run, &properties, NULL);
    dn_mesh_destroy(mesh);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, 1, 1, 1, 1);
    soup_turn_over(&s, 0, 12);
    add_cube(&s, 0, 0, 0, 3);
    add_cube(&s, 3, 0, 0, 3);
    soup_add_triangle(&s, v3(9, 0, 0), v3(9, 1, 0), v3(9, 0, 1));
    soup_add_triangle(&s, v3(8, 0, 0), v3(8, 1, 0), v3(8, 2, 0));
    assert_survives_allocation_failures(create_and_weigh, &s);
    soup_clear(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_vertices_are_joined_and_repeats_dropped),
        cmocka_unit_test(a_double_sided_solid_is_one_component),
        cmocka_unit_test(a_zero_area_triangle_that_closes_a_component_stays),
        cmocka_unit_test(a_block_of_touching_cubes_stays_cubes),
        cmocka_unit_test(solids_that_stand_on_the_same_face_each_stay_closed),
        cmocka_unit_test(one_solid_in_two_parts_is_kept_in_each),
        cmocka_unit_test(named_faces_with_mixed_winding_make_one_component),
        cmocka_unit_test(a_fin_leaves_its_solid_closed),
        cmocka_unit_test(cavities_are_found_whichever_way_the_file_is_wound),
        cmocka_unit_test(buried_and_mirrored_parts_are_no_cavities),
        cmocka_unit_test(an_inside_out_open_component_is_flipped),
        cmocka_unit_test(bad_arrays_are_refused_by_name),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
