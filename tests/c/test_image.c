/* Worlds that are moved in memory, as they are to a GPU and back. */
#include "support_check.h"
#include "support_world.h"

#include "core/base/heap.h"
#include "sim/gpu/image.h"

#define FAR_ADDRESS ((uintptr_t)1 << 60)

/* The scene has one of everything that a world points to. */
static dn_world *create_busy_world(void)
{
    static const dn_pose_sample samples[2] = {{0, {{0, 0, 0}, {1}}}, {1, {{0, 0, 0.1}, {1}}}};
    test_scene scene;
    scene_pick(&scene);
    dn_trajectory_def trajectory;
    dn_trajectory_def_init(&trajectory, sizeof trajectory);
    trajectory.samples = samples;
    trajectory.sample_count = 2;
    trajectory.relative = true;
    scene.grippers[0].trajectory = &trajectory;
    add_body(&scene, DN_SHAPE_BOX, DN_MOTION_DYNAMIC, v3(0.5, 0, 0.051));
    add_load(&scene, "box")->force[0] = 1;
    return create_world(&scene);
}

static bool points_into(const dn_world *world, uintptr_t word)
{
    for (int i = 0; i < world->pool.count; i++)
        if (world->pool.items[i] &&
            word - (uintptr_t)world->pool.items[i] <= dn_heap_block_size(world->pool.items[i]))
            return true;
    return false;
}

static void check_image(dn_context *context, void *argument)
{
    const dn_world *world = argument;
    size_t size = dn_image_size(world), moved = 0;
    uintptr_t *image = dn_allocate(context, size, 1);
    dn_image_write(world, image, FAR_ADDRESS, DN_NEW(context, dn_extent, world->pool.count));
    for (size_t i = 0; i < size / sizeof *image; i++) {
        assert_false(points_into(world, image[i]));
        moved += image[i] - FAR_ADDRESS <= size;
    }
    assert_true(moved > (size_t)world->pool.count);
}

/* A pointer that is added to a world, and not to image.c, fails here. */
static void an_image_points_to_nothing_of_its_world(void **state)
{
    (void)state;
    dn_world *world = create_busy_world();
    assert_int_equal(dn_run(NULL, check_image, world, NULL), DN_OK);
    dn_world_destroy(world);
}

static void check_round_trip(dn_context *context, void *argument)
{
    dn_world *world = create_busy_world();
    run_until(world, 0.6);
    void *image = dn_allocate(context, dn_image_size(world), 1);
    dn_image_write(world, image, FAR_ADDRESS, DN_NEW(context, dn_extent, world->pool.count));
    dn_world_destroy(world);
    world = dn_world_copy(context, dn_image_open(context, image, FAR_ADDRESS));
    run_until(world, 2);
    assert_same_state(world, argument);
}

static void a_world_that_has_been_moved_goes_on_bit_for_bit(void **state)
{
    (void)state;
    dn_world *unmoved = create_busy_world();
    run_until(unmoved, 2);
    assert_int_equal(dn_run(NULL, check_round_trip, unmoved, NULL), DN_OK);
    dn_world_destroy(unmoved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_image_points_to_nothing_of_its_world),
                                       cmocka_unit_test(a_world_that_has_been_moved_goes_on_bit_for_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
