/* The carton against plate theory and the conservation laws. */
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#define D11 4.0
#define D22 2.1
#define D12 0.77
#define D66 0.96
#define AREAL_MASS 0.44

static dn_carton_def *hinged_carton(test_scene *scene)
{
    scene_init(scene);
    scene->world.gravity[2] = 0;
    dn_carton_def *def = add_carton(scene, 0, v3(0, 0, 0));
    def->d11 = D11;
    def->d22 = D22;
    def->d12 = D12;
    def->d66 = D66;
    def->areal_mass = AREAL_MASS;
    def->transverse_shear = false;
    def->crease_stiffness = 0;
    def->fixed = true;
    return def;
}

static double navier(double a, double b, int m, int n, bool shear)
{
    double x = pow(m * DN_PI / a, 2), y = pow(n * DN_PI / b, 2),
           bending = D11 * x * x + 2 * (D12 + 2 * D66) * x * y + D22 * y * y;
    return shear ? 1 / (1 / bending + 1 / (5e3 * x + 25e3 * y)) : bending;
}

static double navier_deflection(double a, double b, double u, double v, bool shear)
{
    double sum = 0;
    for (int m = 1; m < 100; m += 2)
        for (int n = 1; n < 100; n += 2)
            sum += 16 * sin(m * DN_PI * u) * sin(n * DN_PI * v) /
                   (DN_PI * DN_PI * m * n * navier(a, b, m, n, shear));
    return sum;
}

static void a_face_under_pressure_follows_naviers_series(void **state)
{
    (void)state;
    const struct {
        dn_face face;
        double a, b;
        bool shear;
        int modes;
    } cases[] = {{DN_FACE_PLUS_Z, 0.22, 0.3, false, 3},
                 {DN_FACE_MINUS_Z, 0.22, 0.3, true, 3},
                 {DN_FACE_MINUS_X, 0.3, 0.085, false, 7},
                 {DN_FACE_PLUS_Y, 0.22, 0.085, false, 5}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_scene scene;
        dn_carton_def *def = hinged_carton(&scene);
        def->transverse_shear = cases[i].shear;
        def->modes = cases[i].modes;
        dn_load_def *load = add_load(&scene, "box");
        load->face = (int)cases[i].face;
        load->pressure = 100;
        load->ramp = 0.1;
        dn_world *world = create_world(&scene);
        run_until(world, 0.4);
        for (int spot = 0; spot < 2; spot++) {
            double u = 0.5 - 0.2 * spot,
                   expected = -100 * navier_deflection(cases[i].a, cases[i].b, u, 0.5, cases[i].shear);
            assert_within(deflection_of(world, 0, cases[i].face, u, 0.5), expected, -0.02 * expected);
        }
        dn_world_destroy(world);
    }
}

static void the_first_frequencies_are_naviers(void **state)
{
    (void)state;
    test_scene scene;
    hinged_carton(&scene);
    dn_world *world = create_world(&scene);
    double found[6];
    assert_int_equal(dn_world_get_frequencies(world, 0, found, 6), 54);
    const int waves[3][2] = {{1, 1}, {1, 2}, {2, 1}};
    for (int i = 0; i < 6; i++) {
        double expected =
            sqrt(navier(0.22, 0.3, waves[i / 2][0], waves[i / 2][1], false) / AREAL_MASS) / (2 * DN_PI);
        assert_within(found[i], expected, 1e-6 * expected);
    }
    dn_world_destroy(world);
}

/* Measures from the times at which the floor's middle passes through its mean. */
static double ringing_frequency(dn_world *world, double mean)
{
    double first = 0, last = 0, before = -mean;
    int crossings = 0;
    while (dn_world_time(world) < 1) {
        double start = dn_world_time(world);
        dn_world_step(world);
        double now = deflection_of(world, 0, DN_FACE_MINUS_Z, 0.5, 0.5) - mean;
        if (before > 0 && now <= 0) {
            last = start + (dn_world_time(world) - start) * before / (before - now);
            first = crossings++ == 0 ? last : first;
        }
        before = now;
    }
    return (crossings - 1) / (last - first);
}

static void a_face_rings_at_its_frequency_with_the_default_substep(void **state)
{
    (void)state;
    for (int contents = 0; contents <= 2; contents += 2) {
        test_scene scene;
        dn_carton_def *def = hinged_carton(&scene);
        def->damping = 0;
        def->contents_mass = contents;
        scene.world.step = 0.001;
        dn_load_def *load = add_load(&scene, "box");
        load->face = DN_FACE_MINUS_Z;
        load->pressure = 100;
        dn_world *world = create_world(&scene);
        double expected =
            sqrt(navier(0.22, 0.3, 1, 1, false) / (AREAL_MASS + contents / 0.066)) / (2 * DN_PI);
        assert_within(ringing_frequency(world, -100 * navier_deflection(0.22, 0.3, 0.5, 0.5, false)),
                      expected, 0.002 * expected);
        dn_world_destroy(world);
    }
}

/* In a cube of weak creases, the mode in which all six faces bulge together is a plate on edge springs of
 * twice the crease's, and Rayleigh's quotient gives its frequency. In the lowest, the edges turn most freely.
 */
static void creases_stiffen_faces_that_bulge_together(void **state)
{
    (void)state;
    test_scene scene;
    dn_carton_def *def = hinged_carton(&scene);
    v3_store(def->sides, v3(0.2, 0.2, 0.2));
    def->d11 = def->d22 = 1;
    def->d12 = 0.3;
    def->d66 = 0.35;
    def->crease_stiffness = 0.05;
    dn_world *world = create_world(&scene);
    double found[6], hinged = 4 * pow(DN_PI / 0.2, 4) / AREAL_MASS,
                     added = 8 * DN_PI * DN_PI * 0.1 / (AREAL_MASS * 0.008);
    dn_world_get_frequencies(world, 0, found, 6);
    assert_within(pow(2 * DN_PI * found[5], 2) - hinged, added, 0.01 * added);
    assert_within(pow(2 * DN_PI * found[0], 2) - hinged, added / 4, 0.01 * added);
    dn_world_destroy(world);
}

static void a_tumbling_ringing_carton_keeps_its_momentum_and_gains_no_energy(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.gravity[2] = 0;
    dn_carton_def *def = add_carton(&scene, 2, v3(0, 0, 0));
    def->damping = 0;
    v3_store(def->contents_centre, v3(0.02, -0.03, -0.01));
    v3_store(def->velocity, v3(1, -2, 0.5));
    v3_store(def->angular_velocity, v3(3, 9, 2));
    for (int i = 0; i < 2; i++) {
        dn_load_def *knock = add_load(&scene, "box");
        knock->face = DN_FACE_PLUS_Z + i;
        knock->force[2] = 30;
        knock->point[0] = 0.05;
        knock->end = 0.008;
    }
    dn_world *world = create_world(&scene);
    run_until(world, 0.012);
    dn_object_state first = object_of(world, 0), now = first;
    double lowest_axis = 1, most_bend = 0;
    while (dn_world_time(world) < 10) {
        assert_int_equal(dn_world_step(world), DN_HEALTH_OK);
        now = object_of(world, 0);
        assert_within(now.energy, first.energy, 1e-9 * first.energy);
        lowest_axis = dn_min(lowest_axis, axes_of(world, 0).axis[2].z);
        most_bend = dn_world_time(world) > 9 ? dn_max(most_bend, now.deflection) : 0;
    }
    assert_true(lowest_axis < -0.9 && most_bend > 1e-3);
    assert_true(v3_distance(v3_load(now.velocity), v3_load(first.velocity)) < 1e-12);
    assert_true(v3_distance(v3_load(now.angular_momentum), v3_load(first.angular_momentum)) < 1e-12);
    dn_world_destroy(world);
}

/* The centre of mass of the surface that a user sees, which the faces' ringing must not move. */
static double seen_centre_height(const dn_world *world)
{
    double moment = 0, area = 0;
    for (int face = 0; face < 6; face++) {
        double side = face < 2 ? 0.3 * 0.085 : face < 4 ? 0.22 * 0.085 : 0.066;
        for (int i = 0; face >= 4 && i < 1600; i++) {
            int row = i / 40;
            moment += (face == 4 ? 1 : -1) * side / 1600 *
                      deflection_of(world, 0, (dn_face)face, (row + 0.5) / 40, (i % 40 + 0.5) / 40);
        }
        area += side;
    }
    return position_of(world, 0).z + moment / area;
}

static void the_frame_recoils_from_a_ringing_face(void **state)
{
    (void)state;
    test_scene scene;
    dn_carton_def *def = hinged_carton(&scene);
    def->fixed = false;
    def->damping = 0;
    dn_load_def *on_face = add_load(&scene, "box"), *on_frame = add_load(&scene, "box");
    on_face->face = DN_FACE_PLUS_Z;
    on_face->force[2] = 10;
    on_frame->force[2] = -10;
    dn_world *world = create_world(&scene);
    double most_recoil = 0;
    for (int step = 0; step < 20; step++) {
        dn_world_step(world);
        most_recoil = dn_max(most_recoil, -position_of(world, 0).z);
        assert_within(seen_centre_height(world), 0, 1e-6);
    }
    assert_true(most_recoil > 2e-4);
    dn_world_destroy(world);
}

static void contents_sag_the_floor_unless_they_are_wedged(void **state)
{
    (void)state;
    for (int support = 0; support < 2; support++) {
        test_scene scene;
        dn_carton_def *def = hinged_carton(&scene);
        def->contents_mass = 2;
        def->contents_support = support;
        def->damping = 0.5;

        scene.world.gravity[2] = -GRAVITY;
        dn_world *world = create_world(&scene);
        run_until(world, 0.5);
        double expected = GRAVITY * (AREAL_MASS + (support == DN_CONTENTS_ON_FLOOR) * 2 / 0.066) *
                          navier_deflection(0.22, 0.3, 0.5, 0.5, false);
        assert_within(deflection_of(world, 0, DN_FACE_MINUS_Z, 0.5, 0.5), expected, 0.02 * expected);
        dn_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_under_pressure_follows_naviers_series),
        cmocka_unit_test(the_first_frequencies_are_naviers),
        cmocka_unit_test(a_face_rings_at_its_frequency_with_the_default_substep),
        cmocka_unit_test(creases_stiffen_faces_that_bulge_together),
        cmocka_unit_test(a_tumbling_ringing_carton_keeps_its_momentum_and_gains_no_energy),
        cmocka_unit_test(the_frame_recoils_from_a_ringing_face),
        cmocka_unit_test(contents_sag_the_floor_unless_they_are_wedged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
