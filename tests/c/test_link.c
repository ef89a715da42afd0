/* Links against the wrenches and stiffnesses that mechanics gives. */
#include <dunnage/link.h>

#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

static dn_status step_link(dn_world *world, dn_link *link)
{
    return dn_world_step_linked(world, &link, 1, NULL);
}

static dn_link link_at(int object, vec3 place)
{
    return (dn_link){.size = sizeof(dn_link), .object = object, .pose = {{place.x, place.y, place.z}, {1}}};
}

static dn_world *create_floor_and_pad(void)
{
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    add_body(&scene, DN_SHAPE_BOX, DN_MOTION_DYNAMIC, v3(0, 0, 0.05))->mass = 0.2;
    return create_world(&scene);
}

static void a_body_that_is_pressed_on_the_floor_is_a_spring(void **state)
{
    (void)state;
    dn_world *world = create_floor_and_pad();
    dn_link link = link_at(1, v3(0, 0, 0.049));
    link.centre[0] = 0.3;
    link.mobility[2 * 6 + 2] = 1 / 0.2;
    for (int i = 0; i < 50; i++)
        assert_int_equal(step_link(world, &link), DN_OK);
    double force = 0.2 / (0.004 * 0.004) * 0.001;
    assert_within(link.force[2], force, 0.01 * force);
    assert_within(link.torque[1], 0.3 * force, 0.003 * force);
    assert_within(link.give, 0.001, 1e-5);
    assert_within(link.stiffness_ratio, 0.75, 1e-9);

    /* The pull ends with the step. */
    run_until(world, 0.4);
    assert_within(object_of(world, 1).contact_force[2], 0.2 * GRAVITY, 1e-3);
    dn_world_destroy(world);
}

static void the_cups_stiffness_in_turning_is_that_of_their_levers(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_gripper_def *tool = add_gripper(&scene, 2, 1, v3(0, 0, -0.001));
    tool->pitch[0] = 0.2;
    tool->vacuum_count = 0;
    tool->volume = 1;
    dn_world *world = create_world(&scene);
    double cup =
        1 / (1 / tool->lip_stiffness + 1 / (tool->bellows_stiffness + tool->bellows_damping / 0.001));
    const struct {
        int axis;
        double stiffness;
    } cases[] = {{2, 2 * cup},
                 {4, 2 * cup * 0.1 * 0.1},
                 {0, 2 * (tool->lateral_stiffness + tool->lateral_damping / 0.001)}};
    for (int i = 0; i < 3; i++) {
        dn_link link = link_at(1, v3(0, 0, -0.001));
        link.mobility[7 * cases[i].axis] = 1;
        for (int step = 0; step < 5; step++)
            assert_int_equal(step_link(world, &link), DN_OK);
        double ratio = cases[i].stiffness * 0.004 * 0.004 / 2;
        assert_within(link.stiffness_ratio, ratio, 0.02 * ratio);
    }
    dn_world_destroy(world);
}

static void a_refused_link_changes_nothing(void **state)
{
    (void)state;
    dn_world *world = create_floor_and_pad(), *untouched = create_floor_and_pad();
    dn_link good = link_at(1, v3(0, 0, 1)), bad[] = {good, good, good, good, good, good, good};
    bad[0].size = 16;
    bad[1].object = 0;
    bad[2].object = 9;
    bad[3].timing = 3;
    bad[4].pose.orientation[0] = 0;
    bad[5].velocity[1] = NAN;
    bad[6].mobility[35] = INFINITY;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(step_link(world, &bad[i]), DN_INVALID_INPUT);
    assert_int_equal(step_link(world, NULL), DN_INVALID_INPUT);
    assert_int_equal(step_link(NULL, &good), DN_INVALID_INPUT);
    assert_int_equal(dn_world_step_linked(world, (dn_link *[]){&good, &good}, 2, NULL), DN_INVALID_INPUT);
    dn_world_step(world);
    dn_world_step(untouched);
    assert_same_state(world, untouched);
    dn_world_destroy(world);
    dn_world_destroy(untouched);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_that_is_pressed_on_the_floor_is_a_spring),
        cmocka_unit_test(the_cups_stiffness_in_turning_is_that_of_their_levers),
        cmocka_unit_test(a_refused_link_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
