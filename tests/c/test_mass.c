/* Tests the mass properties of meshes. */
#include "support_check.h"
#include "support_soup.h"

#define THICKNESS 0.001
#define SAMPLED 3e-4 /* the relative error allowed where solids overlap */

static dn_mass_properties weigh_mesh(const dn_mesh *mesh, int threads)
{
    dn_run_def run = {.size = sizeof run, .threads = threads};
    dn_mass_properties properties = {.size = sizeof properties};
    assert_int_equal(dn_mesh_mass_properties(mesh, THICKNESS, &run, &properties, NULL), DN_OK);
    return properties;
}

static dn_mass_properties weigh(soup *s)
{
    dn_mesh *mesh = soup_finish(s);
    dn_mass_properties properties = weigh_mesh(mesh, 1);
    dn_mesh_destroy(mesh);
    return properties;
}

static void assert_volume(soup *s, double volume, double slack, bool has_sheets)
{
    dn_mass_properties found = weigh(s);
    assert_within(found.volume, volume, slack * volume);
    assert_int_equal(found.has_sheets, has_sheets);
}

/* Poses the soup, which must then have the mass properties of the box from the origin to `sides`. */
static void assert_posed_box(soup *s, vec3 sides, double slack)
{
    vec3 shift = v3(1000, 2000, 50);
    soup_pose(s, shift);
    dn_mass_properties found = weigh(s);
    double volume = sides.x * sides.y * sides.z, size2 = v3_dot(sides, sides);
    assert_within(found.volume, volume, slack * volume);
    assert_within(v3_distance(v3_load(found.centre), v3_add(skewed(v3_scale(sides, 0.5)), shift)), 0,
                  slack * sqrt(size2));
    for (int i = 0; i < 9; i++) {
        double expected = 0;
        for (int axis = 0; axis < 3; axis++) {
            vec3 direction = skewed(v3(axis == 0, axis == 1, axis == 2));
            expected += volume / 12 * (size2 - sides.at[axis] * sides.at[axis]) * direction.at[i / 3] *
                        direction.at[i % 3];
        }
        assert_within(found.inertia[i], expected, slack * volume * size2 / 12);
    }
}

static void a_box_is_exact_far_from_the_origin(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(0.06, 0.1, 0.04));
    assert_posed_box(&s, v3(0.06, 0.1, 0.04), 1e-9);
}

static void touching_boxes_are_exact(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 2, 3));
    soup_add_box(&s, v3(1, 0, 0), v3(4, 2, 1));
    soup_add_box(&s, v3(1, 0, 1), v3(4, 2, 3));
    assert_posed_box(&s, v3(4, 2, 3), 1e-9);
}

static void overlaps_with_coplanar_faces_count_once(void **state)
{
    (void)state;
    for (int thin = 0; thin < 2; thin++) {
        double height = thin ? 0.003 : 3;
        soup s = {0};
        soup_add_box(&s, v3(0, 0, 0), v3(3, 2, height));
        soup_add_box(&s, v3(1, 0, 0), v3(4, 2, height));
        soup_add_box(&s, v3(0.5, 0, 0), v3(2, 1, height));
        assert_posed_box(&s, v3(4, 2, height), SAMPLED);
    }
}

static void add_wire_grid(soup *s, int count, double width)
{
    for (int i = 0; i < count; i++) {
        double at = (double)i / count;
        soup_add_box(s, v3(at, 0, 0), v3(at + width, 0.7, width));
        soup_add_box(s, v3(at, 0.3, 0), v3(at + width, 1, width));
        soup_add_box(s, v3(0, at, 0), v3(1, at + width, width));
    }
}

static void overlaps_of_many_thin_wires_count_once(void **state)
{
    (void)state;
    const int counts[] = {1, 30, 200};
    for (int i = 0; i < 6; i++) {
        int count = counts[i / 2];
        double width = 0.001;
        soup s = {0};
        add_wire_grid(&s, count, width);
        if (i % 2)
            soup_pose(&s, v3(0, 0, 0));
        assert_volume(&s, count * width * width * (2 - count * width), 1e-3, false);
    }
}

static void the_bytes_do_not_depend_on_the_thread_count(void **state)
{
    (void)state;
    soup s = {0};
    add_wire_grid(&s, 5, 0.05);
    dn_mesh *mesh = soup_finish(&s);
    dn_mass_properties one = weigh_mesh(mesh, 1), three = weigh_mesh(mesh, 3);
    assert_memory_equal(&one, &three, offsetof(dn_mass_properties, has_sheets));
    dn_mesh_destroy(mesh);
}

static void a_cavity_is_empty_except_where_a_part_crosses_it(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(1, 1, 1), v3(4, 4, 4));
    soup_turn_over(&s, 0, 12);
    soup_add_box(&s, v3(0, 0, 0), v3(5, 5, 5));
    soup_add_box(&s, v3(2, 2, -1), v3(3, 3, 6));
    assert_volume(&s, 125 - 27 + 3 + 2, SAMPLED, false);
}

static void lost_triangles_leave_a_solid(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 2, 3));
    soup_remove(&s, 0, 1);
    assert_posed_box(&s, v3(1, 2, 3), 1e-9);
}

static void a_cracked_surface_is_a_solid(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 2, 3));
    soup_remove(&s, 10, 2);
    for (int i = 0; i < 4; i++) { /* the lid's strips meet the walls in T-junctions */
        double from = i / 2.0, to = from + 0.5;
        soup_add_quad(&s, v3(0, from, 3), v3(1, from, 3), v3(1, to, 3), v3(0, to, 3));
    }
    assert_posed_box(&s, v3(1, 2, 3), 1e-9);
}

static void triangles_that_rounding_has_parted_are_a_solid(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 2, 3));
    for (int t = 0; t < s.count; t++)
        for (int i = 0; i < 3; i++)
            s.corners[t][i].at[(t + i) % 3] += 1e-8 * t;
    soup_turn_over(&s, 0, s.count);
    assert_posed_box(&s, v3(1, 2, 3), 1e-5);
}

static void a_stub_with_its_open_ends_in_solids_is_a_solid(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(-2, -2, -1), v3(2, 2, 0));
    soup_add_box(&s, v3(-2, -2, 2), v3(2, 2, 3));
    soup_add_rod(&s, v3(0, 0, -0.5), v3(0, 0, 2), 1, 4, false); /* one end buried, one end flush */
    assert_volume(&s, 32 + 2 * 2, SAMPLED, false);
}

static void a_sheet_weighs_as_a_thin_box(void **state)
{
    (void)state;
    for (int sides = 1; sides <= 2; sides++) {
        soup s = {0};
        double z = THICKNESS / 2;
        soup_add_quad(&s, v3(0, 0, z), v3(0.06, 0, z), v3(0.06, 0.1, z), v3(0, 0.1, z));
        if (sides == 2) /* with the other diagonal */
            soup_add_quad(&s, v3(0.06, 0, z), v3(0, 0, z), v3(0, 0.1, z), v3(0.06, 0.1, z));
        assert_posed_box(&s, v3(0.06, 0.1, THICKNESS), 1e-9);
    }
}

static void an_open_cup_is_a_sheet(void **state)
{
    (void)state;
    const double heights[] = {0.01, 0.08, 0.2}, radius = 0.04;
    for (int i = 0; i < 3; i++) {
        soup s = {0};
        soup_add_rod(&s, v3(0, 0, 0), v3(0, 0, heights[i]), radius, 64, true);
        soup_remove(&s, 3 * 64, 64);
        double area =
            64 * (2 * radius * sin(DN_PI / 64) * heights[i] + radius * radius * sin(DN_PI / 32) / 2);
        assert_volume(&s, area * THICKNESS, 1e-9, true);
    }
}

static void a_label_on_a_solid_adds_nothing_and_a_flag_does(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 1, 1));
    soup_add_quad(&s, v3(0.2, 0.2, 1), v3(0.8, 0.2, 1), v3(0.8, 0.8, 1), v3(0.2, 0.8, 1));
    soup_add_quad(&s, v3(0, 0, 0), v3(0, 0, 1), v3(-2, 0, 1), v3(-2, 0, 0));
    assert_volume(&s, 1 + 2 * THICKNESS, 1e-9, true);
}

static void a_needle_keeps_the_triangle_inequality(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_box(&s, v3(0, 0, 0), v3(1, 1e-5, 1e-5));
    dn_mass_properties found = weigh(&s);
    assert_true(found.inertia[0] > 1e-8 * found.inertia[4]);
    assert_true(found.inertia[0] + found.inertia[4] > (1 + 1e-8) * found.inertia[8]);
}

static void a_sheet_needs_a_thickness(void **state)
{
    (void)state;
    soup s = {0};
    soup_add_triangle(&s, v3(0, 0, 0), v3(1, 0, 0), v3(0, 1, 0));
    dn_mesh *mesh = soup_finish(&s);
    dn_mass_properties properties = {.size = sizeof properties};
    assert_int_equal(dn_mesh_mass_properties(mesh, 0, NULL, &properties, NULL), DN_INVALID_INPUT);
    assert_int_equal(dn_mesh_mass_properties(mesh, NAN, NULL, &properties, NULL), DN_INVALID_INPUT);
    dn_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_exact_far_from_the_origin),
        cmocka_unit_test(touching_boxes_are_exact),
        cmocka_unit_test(overlaps_with_coplanar_faces_count_once),
        cmocka_unit_test(overlaps_of_many_thin_wires_count_once),
        cmocka_unit_test(the_bytes_do_not_depend_on_the_thread_count),
        cmocka_unit_test(a_cavity_is_empty_except_where_a_part_crosses_it),
        cmocka_unit_test(lost_triangles_leave_a_solid),
        cmocka_unit_test(a_cracked_surface_is_a_solid),
        cmocka_unit_test(triangles_that_rounding_has_parted_are_a_solid),
        cmocka_unit_test(a_stub_with_its_open_ends_in_solids_is_a_solid),
        cmocka_unit_test(a_sheet_weighs_as_a_thin_box),
        cmocka_unit_test(an_open_cup_is_a_sheet),
        cmocka_unit_test(a_label_on_a_solid_adds_nothing_and_a_flag_does),
        cmocka_unit_test(a_needle_keeps_the_triangle_inequality),
        cmocka_unit_test(a_sheet_needs_a_thickness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
