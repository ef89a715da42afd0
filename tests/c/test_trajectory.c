/* Trajectories as the library takes them, and their smoothing. */
#include "study/margin/smoothing.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

enum {
    SAMPLES = 60
};

/* Evenly accelerating along x and turning about z, at uneven times with a gap, and either sign of quaternion.
 */
static void record(dn_pose_sample samples[SAMPLES])
{
    for (int i = 0; i < SAMPLES; i++) {
        double t = 0.01 * i + 0.004 * sin(i) + (i > SAMPLES / 2 ? 0.1 : 0), sign = i % 3 ? 1 : -1;
        samples[i] =
            (dn_pose_sample){100 + t, {{1 + 2 * t * t, 2, 3}, {sign * cos(t / 2), 0, 0, sign * sin(t / 2)}}};
    }
}

static dn_trajectory_def follow(test_scene *scene, dn_pose_sample samples[SAMPLES])
{
    scene_init(scene);
    add_gripper(scene, 1, 1, v3(0, 0, 0));
    record(samples);
    dn_trajectory_def def;
    dn_trajectory_def_init(&def, sizeof def);
    def.samples = samples;
    def.sample_count = SAMPLES;
    return def;
}

static void a_tool_starts_at_the_first_pose_and_keeps_to_the_path(void **state)
{
    (void)state;
    test_scene scene;
    dn_pose_sample samples[SAMPLES];
    dn_trajectory_def def = follow(&scene, samples);
    scene.grippers[0].trajectory = &def;
    dn_world *world = create_world(&scene);
    for (; dn_world_time(world) < 0.68; dn_world_step(world)) {
        double t = dn_world_time(world);
        assert_within(v3_distance(position_of(world, 0), v3(1 + 2 * t * t, 2, 3)), 0, 1e-9);
        assert_within(axes_of(world, 0).axis[0].y, sin(t), 1e-5);
    }
    run_until(world, 1);
    assert_true(position_of(world, 0).x == samples[SAMPLES - 1].pose.position[0]);
    dn_world_destroy(world);
    assert_survives_allocation_failures(create_and_destroy, &scene);
}

static void a_bad_trajectory_is_refused(void **state)
{
    (void)state;
    test_scene scene;
    dn_pose_sample samples[SAMPLES];
    dn_trajectory_def def = follow(&scene, samples);
    scene.grippers[0].trajectory = &def;
    def.start = 1;
    assert_refused(&scene, "make it relative");
    samples[7].pose.position[1] = NAN;
    assert_refused(&scene, "samples[7].pose.position");
    samples[5].time = samples[4].time;
    assert_refused(&scene, "samples[5].time");
    def.sample_count = 0;
    assert_refused(&scene, "has 0 poses");
}

static void smooth_a_parabola(dn_context *context, void *argument)
{
    dn_pose_sample samples[SAMPLES];
    record(samples);
    dn_smoothed smoothed = dn_smooth_poses(context, "it", samples, SAMPLES, *(const double *)argument);
    assert_within(smoothed.samples[smoothed.count - 1].time, samples[SAMPLES - 1].time, 1e-12);
    assert_within(smoothed.moved, 0, 1e-6);
    assert_within(smoothed.turned, 0, 2e-3);
}

static void smoothing_leaves_an_even_acceleration_as_it_is(void **state)
{
    (void)state;
    double cutoffs[] = {DN_AUTO, 0, 1e-9, 0.5, 10, 1000};
    for (size_t i = 0; i < sizeof cutoffs / sizeof *cutoffs; i++)
        assert_int_equal(dn_run(NULL, smooth_a_parabola, &cutoffs[i], NULL), DN_OK);
    assert_int_equal(dn_run(NULL, smooth_a_parabola, &(double){1e7}, NULL), DN_LIMIT_EXCEEDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tool_starts_at_the_first_pose_and_keeps_to_the_path),
        cmocka_unit_test(a_bad_trajectory_is_refused),
        cmocka_unit_test(smoothing_leaves_an_even_acceleration_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
