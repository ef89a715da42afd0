/* The meshed carton, against closed forms, conservation and the modal carton. */
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#include <stdlib.h>

/* Coarse, and so quick. Cells twice as large bear substeps four times as long. */
static dn_carton_def *make_meshed(dn_carton_def *def)
{
    def->solver = DN_CARTON_VBD;
    def->cell_size = 0.045;
    def->shell_step = 0.001;

    def->transverse_shear = false;
    return def;
}

static double pressed_deflection(int solver, double crease, double cell)
{
    test_scene scene;
    scene_init(&scene);
    scene.world.gravity[2] = 0;
    dn_carton_def *box = make_meshed(add_carton(&scene, 0, v3(0, 0, 0)));
    box->solver = solver;
    box->modes = 7;
    box->cell_size = cell;
    box->crease_stiffness = crease;

    box->fixed = true;
    box->d11 = 4;
    box->d22 = 2.1;
    box->d12 = 0.77;
    box->d66 = 0.96;
    dn_load_def *load = add_load(&scene, "box");
    load->face = DN_FACE_PLUS_Z;
    load->pressure = 10;
    load->ramp = 0.04;
    dn_world *world = create_world(&scene);
    double mean = 0;
    for (int step = 0; step < 40; step++) {
        dn_world_step(world);
        mean -= step < 20 ? 0 : deflection_of(world, 0, DN_FACE_PLUS_Z, 0.5, 0.5) / 20;
    }
    dn_world_destroy(world);
    return mean;
}

static void a_pressed_face_tends_to_naviers_series_and_creases_stiffen_it(void **state)
{
    (void)state;
    double navier = 5.02e-5, coarse = pressed_deflection(DN_CARTON_VBD, 0, 0.06),
           fine = pressed_deflection(DN_CARTON_VBD, 0, 0.03);
    assert_within(fine, navier, 0.04 * navier);
    assert_true(fabs(fine - navier) < fabs(coarse - navier) / 2);
    double creased = pressed_deflection(DN_CARTON_MODAL, 70, 0.03);
    assert_true(creased < 0.75 * navier);
    assert_within(pressed_deflection(DN_CARTON_VBD, 70, 0.03), creased, 0.08 * creased);
}

static void it_has_the_mass_and_inertia_of_its_board_and_contents(void **state)
{
    (void)state;
    for (int support = 0; support < 2; support++) {
        dn_object_state boxes[2];
        for (int is_shell = 0; is_shell < 2; is_shell++) {
            test_scene scene;
            scene_init(&scene);
            dn_carton_def *box = make_meshed(add_carton(&scene, 2, v3(1, 2, 3)));
            box->solver = is_shell ? DN_CARTON_VBD : DN_CARTON_RIGID;
            box->contents_support = support;
            v3_store(box->contents_centre, v3(0.02, -0.03, 0.01));
            v3_store(box->rotation, v3(20, 30, 40));
            v3_store(box->velocity, v3(1, 0, 0));
            v3_store(box->angular_velocity, v3(1, -2, 1));
            dn_world *world = create_world(&scene);
            dn_world_set_wrench(world, 0, (const double[]){0, 3, 0}, (const double[]){0.1, 0, 0.2}, NULL);
            run_until(world, 0.1);
            boxes[is_shell] = object_of(world, 0);
            dn_world_destroy(world);
        }
        assert_int_equal(boxes[1].kind, DN_OBJECT_CARTON);
        for (int k = 0; k < 3; k++) {
            assert_within(boxes[1].velocity[k], boxes[0].velocity[k], 4e-3);
            assert_within(boxes[1].angular_momentum[k], boxes[0].angular_momentum[k], 1e-3);
            assert_within(boxes[1].pose.position[k], boxes[0].pose.position[k], 5e-4);
            assert_within(boxes[1].pose.orientation[1 + k], boxes[0].pose.orientation[1 + k], 3e-3);
        }
    }
}

static double indenting_force(int solver, double depth)
{
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_body_def *ball = add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_KINEMATIC, v3(0, 0, 0.105));
    scene.keyframes[0] = (dn_keyframe){.time = 0.08, .position = {0, 0, 0.105 - depth}};
    ball->diameter = 0.04;
    ball->drive = scene.keyframes;
    ball->drive_count = 1;
    dn_carton_def *box = make_meshed(add_carton(&scene, 0, v3(0, 0, 0.0425)));
    box->solver = solver;
    box->cell_size = 0.03;
    dn_world *world = create_world(&scene);
    run_until(world, 0.12);
    double force = object_of(world, 1).contact_force[2], weight = GRAVITY * object_of(world, 2).mass;
    assert_within(object_of(world, 0).contact_force[2], -force - weight, 0.02 * force);
    assert_within(position_of(world, 2).z, 0.0425, 1e-4);
    assert_within(object_of(world, 2).deflection, depth, 0.03 * depth);
    assert_int_equal(health_of(world).state, DN_HEALTH_OK);
    dn_world_destroy(world);
    return force;
}

static void a_shallow_dent_takes_the_modal_force_and_a_deep_one_more(void **state)
{
    (void)state;
    double modal = indenting_force(DN_CARTON_MODAL, 0.002);
    assert_within(indenting_force(DN_CARTON_VBD, 0.002), modal, 0.1 * modal);
    assert_true(indenting_force(DN_CARTON_VBD, 0.008) > 1.25 * 4 * modal);
}

static dn_world *lift(int solver)
{
    test_scene scene;
    scene_pick(&scene);
    make_meshed(&scene.cartons[0])->solver = solver;
    scene.events[0].time = scene.keyframes[0].time = 0.06;
    scene.keyframes[1].time = 0.25;
    scene.keyframes[2] = (dn_keyframe){.time = 0.45, .position = {0.01, 0, 0.1}, .rotation = {5, 0, 5}};
    dn_world *world = create_world(&scene);
    run_until(world, 0.5);
    return world;
}

static void cups_lift_it_as_they_do_the_modal_carton_and_a_restored_one_goes_on_alike(void **state)
{
    (void)state;
    dn_world *carton = lift(DN_CARTON_VBD), *modal = lift(DN_CARTON_MODAL);
    assert_int_equal(gripper_of(carton, PICK_TOOL).holding_cups, 24);
    assert_true(position_of(carton, PICK_CARTON).z > 0.06);
    assert_within(v3_distance(position_of(carton, PICK_CARTON), position_of(modal, PICK_CARTON)), 0, 2e-4);
    assert_within(v3_distance(axes_of(carton, PICK_CARTON).axis[1], axes_of(modal, PICK_CARTON).axis[1]), 0,
                  1e-3);
    void *before = saved(carton);
    run_until(carton, 0.52);
    void *after = saved(carton);
    assert_int_equal(dn_world_restore(modal, before, dn_world_state_size(carton), NULL), DN_INVALID_INPUT);
    assert_int_equal(dn_world_restore(carton, before, dn_world_state_size(carton), NULL), DN_OK);
    run_until(carton, 0.52);
    void *again = saved(carton);
    assert_memory_equal(after, again, dn_world_state_size(carton));
    free(before);
    free(after);
    free(again);
    dn_world_destroy(carton);
    dn_world_destroy(modal);
}

static void health_tells_of_too_few_iterations_and_of_a_deep_bend(void **state)
{
    (void)state;
    const struct {
        int iterations;
        double pressure;
        uint32_t flags;
    } cases[] = {{2, 100, DN_FLAG_UNCONVERGED}, {100, 100, 0}, {300, 3e5, DN_FLAG_BEND_WARN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_scene scene;
        scene_init(&scene);
        dn_carton_def *box = make_meshed(add_carton(&scene, 0, v3(0, 0, 0)));
        box->fixed = true;
        box->iterations = cases[i].iterations;
        dn_load_def *load = add_load(&scene, "box");
        load->face = DN_FACE_MINUS_Z;
        load->pressure = cases[i].pressure;
        load->ramp = 0.004;
        dn_world *world = create_world(&scene);
        run_until(world, 0.008);
        assert_int_equal(health_of(world).flags, cases[i].flags);
        dn_world_destroy(world);
    }
}

static void what_it_cannot_do_is_refused(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_carton_def *box = make_meshed(add_carton(&scene, 0, v3(0, 0, 0.04)));
    assert_refused(&scene, "box.position puts the carton inside");
    box->position[2] = 0.1;
    box->cell_size = 0.002;
    assert_refused(&scene, "box.cell_size gives");
    box->cell_size = 1;
    box->fixed = true;
    assert_survives_allocation_failures(create_and_destroy, &scene);
    add_film(&scene, 0.1, 0.1, 2, 2, v3(0, 0, 1));
    assert_refused(&scene, "cannot share a world with films");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pressed_face_tends_to_naviers_series_and_creases_stiffen_it),
        cmocka_unit_test(it_has_the_mass_and_inertia_of_its_board_and_contents),
        cmocka_unit_test(a_shallow_dent_takes_the_modal_force_and_a_deep_one_more),
        cmocka_unit_test(cups_lift_it_as_they_do_the_modal_carton_and_a_restored_one_goes_on_alike),
        cmocka_unit_test(health_tells_of_too_few_iterations_and_of_a_deep_bend),
        cmocka_unit_test(what_it_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
