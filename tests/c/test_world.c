/* The world's interface: states, batches, health, driving and refusals. */
#include "sim/dynamics/world.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It is picked, pulled off, and lands. */
static void scene_drop(test_scene *scene, double contents)
{
    scene_pick(scene);
    scene->cartons[0].contents_mass = contents;
    dn_load_def *pull = add_load(scene, "box");
    pull->force[2] = -150;
    pull->point[1] = 0.1;
    pull->start = 1.2;
    pull->ramp = 0.3;
    pull->end = 1.5;
}

static void a_restored_or_reset_world_goes_on_with_the_same_bytes(void **state)
{
    (void)state;
    test_scene scene;
    scene_drop(&scene, 1);
    dn_world *whole = create_world(&scene), *other = create_world(&scene);
    run_until(whole, 2);
    assert_true(grasp_of(whole, PICK_TOOL, PICK_CARTON).lost_at > 1.2);
    for (int part = 0; part < 8; part++) {
        dn_world *fresh = create_world(&scene);
        run_until(fresh, 0.244 * part);
        void *buffer = saved(fresh);
        assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(fresh), NULL), DN_OK);
        assert_same_state(fresh, other);
        run_until(other, 2);
        assert_same_state(whole, other);
        free(buffer);
        dn_world_destroy(fresh);
    }
    dn_world_reset(other);
    assert_true(dn_world_time(other) == 0);
    run_until(other, 2);
    assert_same_state(whole, other);
    dn_world_destroy(whole);
    dn_world_destroy(other);
}

static void a_carton_of_other_board_takes_over_the_same_shape(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene);
    run_until(world, 0.4);
    void *buffer = saved(world);
    scene.cartons[0].board = DN_BOARD_BC;
    scene.cartons[0].contents_mass = 7;
    dn_world *other = create_world(&scene);
    assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(world), NULL), DN_OK);
    assert_true(deflection_of(world, PICK_CARTON, DN_FACE_PLUS_Z, 0.3, 0.6) > 1e-4);
    for (dn_face face = 0; face <= DN_FACE_MINUS_Z; face++)
        assert_within(deflection_of(other, PICK_CARTON, face, 0.3, 0.6),
                      deflection_of(world, PICK_CARTON, face, 0.3, 0.6), 1e-12);
    free(buffer);
    dn_world_destroy(world);
    dn_world_destroy(other);
}

/* The file is of the pick at 0.212 s, as the vacuum is building. */
static void a_state_of_the_first_version_still_opens_and_goes_on(void **state)
{
    (void)state;
    char buffer[20000];
    FILE *file = fopen(DN_TEST_DATA "/states/pick-1.bin", "rb");
    assert_non_null(file);
    size_t size = fread(buffer, 1, sizeof buffer, file);
    fclose(file);
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene);
    assert_int_equal(dn_world_restore(world, buffer, size, NULL), DN_OK);
    assert_within(dn_world_time(world), 0.212, 1e-12);
    assert_int_equal(gripper_of(world, PICK_TOOL).holding_cups, 24);
    run_until(world, 3);
    assert_within(position_of(world, PICK_CARTON).z, 0.3 + 0.013 - 0.0425, 0.002);
    assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
    dn_world_destroy(world);
}

static void a_wrong_or_damaged_state_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene), *twin = create_world(&scene);
    scene.cartons[0].modes = 2;
    dn_world *unlike = create_world(&scene);
    char *buffer = saved(world);
    size_t size = dn_world_state_size(world);
    run_until(world, 0.1);
    run_until(twin, 0.1);
    dn_error error;
    assert_int_equal(dn_world_restore(unlike, buffer, size, &error), DN_INVALID_INPUT);
    assert_non_null(strstr(error.message, "other objects"));
    assert_int_equal(dn_world_restore(world, buffer, 1000, &error), DN_INVALID_INPUT);
    assert_non_null(strstr(error.message, "cut short"));
    for (size_t place = 0; place < 2000; place += 7) {
        buffer[place] ^= 4;
        assert_int_equal(dn_world_restore(world, buffer, size, &error), DN_INVALID_INPUT);
        buffer[place] ^= 4;
    }
    assert_int_equal(dn_world_save(world, buffer, size - 1, NULL), DN_INVALID_INPUT);
    assert_same_state(world, twin);
    free(buffer);
    dn_world_destroy(world);
    dn_world_destroy(twin);
    dn_world_destroy(unlike);
}

static void the_plain_kernels_give_the_same_bytes(void **state)
{
    (void)state;
    test_scene scene;
    scene_drop(&scene, 1);
    scene.cartons[0].position[0] = 0.035;
    dn_world *best = create_world(&scene), *plain = create_world(&scene);
    plain->dense = dn_dense_plain();
    plain->objects[PICK_TOOL].gripper->kernels = dn_cup_kernels_plain();
    run_until(best, 2);
    run_until(plain, 2);
    assert_same_state(best, plain);
    dn_world_destroy(best);
    dn_world_destroy(plain);
}

static void a_batch_is_the_same_on_any_threads_and_outlives_an_invalid_world(void **state)
{
    (void)state;
    dn_world *worlds[2][5];
    dn_run_def run;
    dn_run_def_init(&run, sizeof run);
    for (int batch = 0; batch < 2; batch++) {
        for (int i = 0; i < 5; i++) {
            test_scene scene;
            scene_drop(&scene, 0.3 * i);
            scene.keyframes[1].position[2] = i == 2 ? 0 : 0.082;
            worlds[batch][i] = create_world(&scene);
        }
        run.threads = 1 + 2 * batch;
        assert_int_equal(dn_worlds_step(worlds[batch], 5, 400, &run, NULL), DN_OK);
    }
    for (int i = 0; i < 5; i++) {
        assert_same_state(worlds[0][i], worlds[1][i]);
        assert_int_equal(health_of(worlds[0][i]).state == DN_HEALTH_INVALID, i == 2);
        assert_int_equal(dn_world_time(worlds[0][i]) > 1.59, i != 2);
        dn_world_destroy(worlds[0][i]);
        dn_world_destroy(worlds[1][i]);
    }
}

static void *count_bytes(size_t bytes, void *user)
{
    *(size_t *)user += bytes;
    size_t *block = malloc(bytes + 16);
    block[0] = bytes;
    return block + 2;
}

static void uncount_bytes(void *block, void *user)
{
    *(size_t *)user -= ((size_t *)block)[-2];
    free((size_t *)block - 2);
}

static void a_world_is_small_and_stepping_allocates_nothing(void **state)
{
    (void)state;
    test_scene scene;
    scene_drop(&scene, 2);
    size_t bytes = 0;
    dn_world *world = NULL;
    dn_run_def run = {sizeof run, .threads = 1,
                      .allocator = &(dn_allocator){count_bytes, uncount_bytes, &bytes}};
    assert_int_equal(try_to_create(&scene, &run, &world, NULL), DN_OK);
    assert_in_range(bytes, 1, 256000);
    dn_world_destroy(world);
    assert_int_equal(bytes, 0);

    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    assert_int_equal(try_to_create(&scene, &counter.run, &world, NULL), DN_OK);
    long requests = counter.requests;
    run_until(world, 2);
    assert_int_equal(counter.requests, requests);
    dn_world_destroy(world);
}

static void creation_survives_each_failed_allocation(void **state)
{
    (void)state;
    test_scene scene;
    scene_drop(&scene, 2);
    scene.cartons[0].modes = 2;
    assert_survives_allocation_failures(create_and_destroy, &scene);
}

/* Steps until it is INVALID or two seconds are up. */
static dn_health outcome(const test_scene *scene)
{
    dn_world *world = create_world(scene);
    while (dn_world_time(world) < 2 && dn_world_step(world) != DN_HEALTH_INVALID)
        continue;
    dn_health health = health_of(world);
    if (health.state == DN_HEALTH_INVALID) {
        double time = dn_world_time(world);
        vec3 place = position_of(world, 1);
        assert_int_equal(dn_world_step(world), DN_HEALTH_INVALID);
        assert_true(dn_world_time(world) == time && v3_distance(position_of(world, 1), place) == 0);
        assert_true(health.first_bad_step >= 0 && strlen(health.fix) > 20);
        dn_world_reset(world);
        assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
    }
    dn_world_destroy(world);
    return health;
}

static dn_carton_def *on_table(test_scene *scene)
{
    scene_pick(scene);
    scene->world.gripper_count = 0;
    return scene->cartons;
}

static void each_fault_raises_its_flag(void **state)
{
    (void)state;
    test_scene scene;
    on_table(&scene)->position[2] -= 0.003;
    dn_health health = outcome(&scene);
    assert_true(health.state == DN_HEALTH_OK && health.worst == DN_HEALTH_DEGRADED &&
                health.first_bad_step == 0);
    assert_true(health.flags_seen & DN_FLAG_START_PEN && health.object == 1);
    assert_within(health.peak_depth, 0.003, 1e-4);

    on_table(&scene)->position[2] = 0;
    health = outcome(&scene);
    assert_true(health.state == DN_HEALTH_INVALID && health.flags == DN_FLAG_START_PEN);

    on_table(&scene);
    dn_body_def *press = add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_KINEMATIC, v3(0, 0, 0.09));
    scene.keyframes[0] = (dn_keyframe){1, {0, 0, 0.04}, {180, 0, 0}};
    press->rotation[0] = 180;
    press->drive = scene.keyframes;
    press->drive_count = 1;
    health = outcome(&scene);
    assert_true(health.flags & DN_FLAG_PEN_FAIL && health.flags_seen & DN_FLAG_PEN_WARN);

    for (int pascals = 6000; pascals <= 18000; pascals *= 3) {
        on_table(&scene);
        dn_load_def *load = add_load(&scene, "box");
        load->face = DN_FACE_PLUS_Z;
        load->pressure = pascals;
        load->ramp = 1;
        health = outcome(&scene);
        assert_int_equal(health.flags, pascals == 6000 ? DN_FLAG_BEND_WARN : DN_FLAG_BEND_FAIL);
        assert_int_equal(health.state, pascals == 6000 ? DN_HEALTH_DEGRADED : DN_HEALTH_INVALID);
    }

    scene_pick(&scene);
    scene.grippers[0].position[2] = 0.03;
    health = outcome(&scene);
    assert_true(health.state == DN_HEALTH_INVALID && health.flags == DN_FLAG_START_PEN &&
                health.object == PICK_TOOL);

    on_table(&scene);
    scene.world.max_contacts = 3;
    assert_true(outcome(&scene).flags & DN_FLAG_CONTACT_OVERFLOW);

    dn_carton_def *top = on_table(&scene);
    top->position[2] = 100;
    top->solver = DN_CARTON_RIGID;
    top->angular_velocity[2] = 600;
    assert_int_equal(outcome(&scene).flags, DN_FLAG_SPIN);
    add_load(&scene, "box")->force[2] = 1e5;
    assert_true(outcome(&scene).flags & DN_FLAG_SPEED_FAIL);
}

static void an_overflow_freezes_the_last_good_state(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene);
    run_until(world, 0.4);
    vec3 place = position_of(world, PICK_CARTON);
    assert_int_equal(
        dn_world_set_wrench(world, PICK_CARTON, (double[3]){1e308, 0, 0}, (double[3]){0, 1e308, 0}, NULL),
        DN_OK);
    assert_int_equal(dn_world_step(world), DN_HEALTH_INVALID);
    assert_true(health_of(world).flags & DN_FLAG_NONFINITE);
    assert_int_equal(health_of(world).first_bad_step, 100);
    assert_true(v3_distance(position_of(world, PICK_CARTON), place) == 0);
    dn_world_destroy(world);
}

static void a_controller_that_sends_poses_does_what_the_drive_does(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    scene.keyframes[2].rotation[2] = 40;
    dn_world *driven = create_world(&scene);
    scene.grippers[0].drive_count = scene.grippers[0].vacuum_count = 0;
    dn_world *steered = create_world(&scene);
    for (int step = 0; step < 500; step++) {
        dn_world_step(driven);
        dn_object_state tool = object_of(driven, PICK_TOOL);
        assert_int_equal(dn_world_move(steered, PICK_TOOL, &tool.pose, NULL), DN_OK);
        assert_int_equal(dn_world_set_vacuum(steered, PICK_TOOL, gripper_of(driven, PICK_TOOL).vacuum, NULL),
                         DN_OK);
        dn_world_step(steered);
        assert_true(v3_distance(position_of(driven, PICK_CARTON), position_of(steered, PICK_CARTON)) < 2e-5);
    }
    assert_within(axes_of(steered, PICK_CARTON).axis[0].y, sin(40 * DN_PI / 180), 1e-3);
    assert_int_equal(dn_world_move(steered, PICK_CARTON, &(dn_pose){.orientation = {1}}, NULL),
                     DN_INVALID_INPUT);
    assert_int_equal(dn_world_move(steered, PICK_TOOL, &(dn_pose){0}, NULL), DN_INVALID_INPUT);
    dn_world_destroy(driven);
    dn_world_destroy(steered);
}

static void a_chirp_has_the_acceleration_that_it_states(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.step = 0.001;
    scene.chirp =
        (dn_chirp_def){sizeof scene.chirp, 0.5, 4, DN_AXIS_Y, .frequency = {1, 10}, .acceleration = {2, 60}};
    add_gripper(&scene, 1, 1, v3(0, 0, 0))->chirp = &scene.chirp;
    dn_world *world = create_world(&scene);
    double speed = 0, peak = 0;
    while (dn_world_time(world) < 5) {
        dn_world_step(world);
        double now = object_of(world, 0).velocity[1], acceleration = fabs(now - speed) / 0.001;
        assert_true(acceleration < 1.5 * 60);
        peak = fabs(dn_world_time(world) - 2.5) < 0.05 ? dn_max(peak, acceleration) : peak;
        speed = now;
    }
    assert_within(peak, 31, 1);
    assert_true(v3_length(position_of(world, 0)) == 0);
    dn_world_destroy(world);
}

static void a_bad_def_is_refused_by_its_key_value_and_range(void **state)
{
    (void)state;
    test_scene scene;
    on_table(&scene)->contents_mass = -1;
    assert_refused(&scene, "box.contents.mass is -1; it must be from 0 to 1000 kg");
    on_table(&scene)->contents_centre[2] = 0.05;
    assert_refused(&scene, "outside the box");
    on_table(&scene)->sides[1] = NAN;
    assert_refused(&scene, "box.size");
    on_table(&scene);
    scene.bodies[0].name = "box";
    assert_refused(&scene, "another object has");
    scene_pick(&scene);
    scene.keyframes[2].time = 0.5;
    assert_refused(&scene, "grippers[0].drive[2].time is 0.5");
    scene_pick(&scene);
    add_load(&scene, "crate");
    assert_refused(&scene, "loads[0].on");
    on_table(&scene)->d12 = 50;
    assert_refused(&scene, "box.board.d12 is 50");
    scene_pick(&scene);
    scene.grippers[0].pitch[1] = 0.01;
    assert_refused(&scene, "overlap");
    scene_pick(&scene);
    dn_load_def *load = add_load(&scene, "box");
    load->face = DN_FACE_PLUS_Z;
    load->point[0] = 3;
    assert_refused(&scene, "off the face");
    scene_pick(&scene);
    scene.grippers[0].size = 0;
    assert_refused(&scene, "dn_gripper_def_init");
}

/* Uses the divergence theorem, which also needs every triangle to face out. */
static void each_surface_encloses_its_volume(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    for (int shape = DN_SHAPE_BOX; shape <= DN_SHAPE_CYLINDER; shape++) {
        dn_body_def *body = add_body(&scene, (dn_shape_kind)shape, DN_MOTION_DYNAMIC, v3(shape, 1, 2));
        body->length = 0.3;
        body->rotation[0] = 30;
    }
    add_carton(&scene, 0, v3(0, 1, 2));
    dn_world *world = create_world(&scene);
    for (int i = 0; i < 5; i++) {
        dn_surface_info info = {.size = sizeof info};
        assert_true(dn_world_get_surface(world, i, &info, NULL, NULL));
        vec3 *vertices = malloc(info.vertex_count * sizeof *vertices);
        uint32_t(*corners)[3] = malloc(info.triangle_count * sizeof *corners);
        dn_world_get_surface(world, i, NULL, (double *)vertices, (uint32_t *)corners);
        double volume = 0, expected = i < 4 ? object_of(world, i).mass / 1000 : 0.22 * 0.3 * 0.085;
        for (size_t t = 0; t < info.triangle_count; t++)
            volume +=
                v3_dot(vertices[corners[t][0]], v3_cross(vertices[corners[t][1]], vertices[corners[t][2]])) /
                6;
        assert_within(volume, expected, 0.02 * expected);
        free(vertices);
        free(corners);
    }
    dn_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_or_reset_world_goes_on_with_the_same_bytes),
        cmocka_unit_test(a_carton_of_other_board_takes_over_the_same_shape),
        cmocka_unit_test(a_state_of_the_first_version_still_opens_and_goes_on),
        cmocka_unit_test(a_wrong_or_damaged_state_is_refused_and_changes_nothing),
        cmocka_unit_test(the_plain_kernels_give_the_same_bytes),
        cmocka_unit_test(a_batch_is_the_same_on_any_threads_and_outlives_an_invalid_world),
        cmocka_unit_test(a_world_is_small_and_stepping_allocates_nothing),
        cmocka_unit_test(creation_survives_each_failed_allocation),
        cmocka_unit_test(each_fault_raises_its_flag),
        cmocka_unit_test(an_overflow_freezes_the_last_good_state),
        cmocka_unit_test(a_controller_that_sends_poses_does_what_the_drive_does),
        cmocka_unit_test(a_chirp_has_the_acceleration_that_it_states),
        cmocka_unit_test(a_bad_def_is_refused_by_its_key_value_and_range),
        cmocka_unit_test(each_surface_encloses_its_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
