/* gpu.h, as a C program uses it. This is linked to the stand-in, whose memory the host can read. */
#include "../support_allocator.h"
#include "../support_check.h"
#include "../support_world.h"

#include <dunnage/episode.h>

#include <stdlib.h>
#include <string.h>

enum {
    WORLDS = 2
};

unsigned stand_in_held(void);

typedef struct fixture {
    dn_world *worlds[WORLDS];
    dn_gpu *gpu;
    dn_gpu_batch *batch;
    void *results;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    assert_non_null(f);
    setenv("STAND_IN_LANES", "4", 1);
    for (int i = 0; i < WORLDS; i++) {
        test_scene scene;
        scene_pick(&scene);
        scene.cartons[0].contents_mass = 1 + i;
        f->worlds[i] = create_world(&scene);
        run_until(f->worlds[i], 0.6);
    }
    assert_int_equal(dn_gpu_open(0, NULL, &f->gpu, NULL), DN_OK);
    assert_int_equal(dn_gpu_batch_create(f->gpu, f->worlds, WORLDS, NULL, &f->batch, NULL), DN_OK);
    assert_int_equal(dn_gpu_allocate(f->gpu, 4096, &f->results, NULL), DN_OK);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    dn_gpu_release(f->gpu, f->results);
    dn_gpu_batch_destroy(f->batch);
    dn_gpu_close(f->gpu);
    for (int i = 0; i < WORLDS; i++)
        dn_world_destroy(f->worlds[i]);
    free(f);
    return (int)stand_in_held();
}

static void a_batch_goes_on_from_where_its_worlds_were(void **state)
{
    const fixture *f = *state;
    const float forces[WORLDS][3] = {{1, 0, 0}, {0, 2, 0}};
    const dn_gpu_input each = {forces, 3, 1, DN_GPU_FLOAT32, true},
                       none = {&(int32_t){0}, 0, 0, DN_GPU_INT32, true};
    assert_int_equal(dn_gpu_batch_set_wrench(f->batch, PICK_CARTON, &each, &none, NULL, NULL), DN_OK);
    assert_int_equal(dn_gpu_batch_step(f->batch, 20, NULL, NULL), DN_OK);
    dn_gripper_state tools[WORLDS];
    assert_int_equal(dn_gpu_batch_get_gripper(f->batch, PICK_TOOL, f->results, sizeof *tools, NULL, NULL),
                     DN_OK);
    assert_int_equal(dn_gpu_read(f->gpu, tools, f->results, sizeof tools, NULL, NULL), DN_OK);
    for (int i = 0; i < WORLDS; i++) {
        dn_world_set_wrench(f->worlds[i], PICK_CARTON, (double[3]){forces[i][0], forces[i][1]},
                            (double[3]){0}, NULL);
        run_until(f->worlds[i], 0.68);
        dn_gripper_state wanted = gripper_of(f->worlds[i], PICK_TOOL);
        assert_int_equal(tools[i].holding_cups, 24);
        assert_true(v3_distance(v3_load(tools[i].force), v3_load(wanted.force)) < 1e-6);
        dn_world *copy = NULL;
        assert_int_equal(dn_gpu_batch_get_world(f->batch, (size_t)i, NULL, NULL, &copy, NULL), DN_OK);
        assert_int_equal(dn_world_find(copy, "box"), PICK_CARTON);
        assert_true(v3_distance(position_of(copy, PICK_CARTON), position_of(f->worlds[i], PICK_CARTON)) <
                    1e-9);
        dn_world_destroy(copy);
    }
}

static void an_older_programs_struct_is_not_overrun(void **state)
{
    const fixture *f = *state;
    size_t size = offsetof(dn_object_state, centre_of_mass);
    memset(f->results, 0x55, 4096);
    assert_int_equal(dn_gpu_batch_get_object(f->batch, PICK_CARTON, f->results, size, NULL, NULL), DN_OK);
    dn_object_state second = {0};
    memcpy(&second, (char *)f->results + size, size);
    assert_true(second.size == size && second.kind == DN_OBJECT_CARTON && !second.name);
    assert_int_equal(((char *)f->results)[WORLDS * size], 0x55);
}

static void assert_named(dn_status status, const dn_error *error, const char *words)
{
    assert_int_equal(status, DN_INVALID_INPUT);
    if (!strstr(error->message, words))
        fail_msg("\"%s\" lacks \"%s\"", error->message, words);
}

static void bad_arguments_are_named(void **state)
{
    const fixture *f = *state;
    dn_error e;
    dn_gpu_batch *batch = f->batch;
    dn_world *world = f->worlds[0];
    const dn_gpu_input untyped = {f->results, 0, 1, 99, false};
    assert_named(dn_gpu_batch_step(NULL, 1, NULL, &e), &e, "is NULL");
    assert_named(dn_gpu_batch_create(f->gpu, f->worlds, 0, NULL, &batch, &e), &e, "from 1 to");
    assert_named(dn_gpu_batch_create(f->gpu, (dn_world *[]){world, NULL}, 2, NULL, &batch, &e), &e,
                 "world 1 is NULL");
    assert_null(batch);
    assert_named(dn_gpu_batch_set_worlds(f->batch, &(size_t){2}, &world, 1, NULL, NULL, &e), &e,
                 "no world 2");
    assert_named(dn_gpu_batch_get_world(f->batch, 2, NULL, NULL, &world, &e), &e, "no world 2");
    assert_named(dn_gpu_batch_move(f->batch, PICK_TOOL, NULL, NULL, NULL, &e), &e, "is NULL");
    assert_named(dn_gpu_batch_reset(f->batch, &untyped, NULL, &e), &e, "dn_gpu_type");
    assert_named(dn_gpu_batch_get_object(f->batch, 3, f->results, 8, NULL, &e), &e, "no object 3");
    assert_named(dn_gpu_batch_get_health(f->batch, f->results, 0, NULL, &e), &e, "size of its struct");
    assert_named(dn_gpu_batch_get_time(f->batch, NULL, NULL, &e), &e, "array on the GPU");
    const dn_gpu_input zero = {&(double){0}, 0, 0, DN_GPU_FLOAT64, true};
    assert_named(dn_gpu_batch_act(f->batch, &zero, NULL, f->results, NULL, &e), &e, "episodes");
}

/* The world is small, since each allocation is refused in a run of its own. */
static dn_status use_a_batch(const dn_run_def *run, void *argument)
{
    unsigned held = stand_in_held();
    dn_world *world = argument, *copy = NULL;
    dn_gpu *gpu = NULL;
    dn_gpu_batch *batch = NULL;
    dn_status status = dn_gpu_open(0, run, &gpu, NULL);
    if (status == DN_OK)
        status = dn_gpu_batch_create(gpu, &world, 1, run, &batch, NULL);
    if (status == DN_OK)
        status = dn_gpu_batch_set_worlds(batch, &(size_t){0}, &world, 1, run, NULL, NULL);
    if (status == DN_OK)
        status = dn_gpu_batch_get_world(batch, 0, run, NULL, &copy, NULL);
    dn_world_destroy(copy);
    dn_gpu_batch_destroy(batch);
    dn_gpu_close(gpu);
    assert_int_equal(stand_in_held(), held);
    return status;
}

static void a_refused_allocation_leaks_nothing_on_either_side(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, 0));
    dn_world *world = create_world(&scene);
    assert_survives_allocation_failures(use_a_batch, world);
    dn_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_batch_goes_on_from_where_its_worlds_were, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_older_programs_struct_is_not_overrun, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_arguments_are_named, set_up, tear_down),
        cmocka_unit_test(a_refused_allocation_leaks_nothing_on_either_side)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
