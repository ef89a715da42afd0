/* The calls that bindings use: jobs in process, worlds from scene text, and arrays of worlds. */
#include <dunnage/batch.h>
#include <dunnage/job.h>
#include <dunnage/scene_file.h>

#include "support_allocator.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include <string.h>

#define WORDS(def, ...)                                                                                      \
    ((def).words = (const char *[]){__VA_ARGS__},                                                            \
     (def).word_count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static const char scene[] =
    "{\"bodies\": [{\"name\": \"ball\", \"shape\": \"sphere\", \"motion\": \"dynamic\"}]}";

static dn_mesh_def tetrahedron(void)
{
    static const double vertices[] = {0, 0, 0, 100, 0, 0, 0, 100, 0, 0, 0, 100};
    static const uint32_t triangles[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    return (dn_mesh_def){.size = sizeof(dn_mesh_def),
                         .vertices = vertices,
                         .vertex_count = 4,
                         .triangles = triangles,
                         .triangle_count = 4};
}

static void expect_refusal(const dn_job_def *def, const dn_run_def *run, dn_status status, const char *words)
{
    dn_job *job;
    dn_error error;
    assert_int_equal(dn_job_run(def, run, &job, &error), status);
    assert_null(job);
    assert_non_null(strstr(error.message, words));
}

static void a_job_reads_arrays_in_their_unit(void **state)
{
    (void)state;
    dn_mesh_def mesh = tetrahedron();
    dn_job_def def = {.size = sizeof def, .mesh = &mesh};
    WORDS(def, "parts", "corner", "--units", "mm");
    dn_job *job;
    assert_int_equal(dn_job_run(&def, NULL, &job, NULL), DN_OK);
    dn_job_info info = {.size = sizeof info};
    dn_job_get_info(job, &info);
    assert_true(info.passed);
    assert_non_null(strstr(info.report, "\"high\": [0.1, 0.1, 0.1]"));
    assert_string_equal(info.messages, "");
    dn_job_destroy(job);

    dn_run_def run = {.size = sizeof run, .threads = 2, .stop = &(int){1}};
    expect_refusal(&def, &run, DN_CANCELLED, "cancelled");
    mesh.vertices = NULL;
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "corner");
}

static void a_job_refuses_what_it_would_not_use(void **state)
{
    (void)state;
    dn_job_def def;
    dn_job_def_init(&def, sizeof def);
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "words");
    WORDS(def, "demo");
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "no job");
    WORDS(def, "parts", NULL);
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "words[1]");
    WORDS(def, "collide", "a.obj", "b.obj");
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "one mesh");
    WORDS(def, "check", "absent.obj", "hulls.obj");
    expect_refusal(&def, NULL, DN_IO_ERROR, "absent.obj");
    def.task = "{}";
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "--task");
    def.scene = scene;
    expect_refusal(&def, NULL, DN_INVALID_INPUT, "no scene");
}

static void worlds_outlive_their_scene_and_fill_an_older_array(void **state)
{
    (void)state;
    dn_scene_file *file;
    dn_world *worlds[2];
    assert_int_equal(dn_scene_file_read("cut short", scene, 10, NULL, &file, NULL), DN_INVALID_INPUT);
    assert_int_equal(dn_scene_file_read("text", scene, strlen(scene), NULL, &file, NULL), DN_OK);
    const char *changes[] = {"ball.position=[0,0,1]", "ball.position=[0,0,2]", "ball.mass=-1"};
    assert_int_equal(dn_scene_file_create_world(file, changes, 3, NULL, &worlds[0], NULL, NULL),
                     DN_INVALID_INPUT);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(dn_scene_file_create_world(file, changes, i + 1, NULL, &worlds[i], NULL, NULL),
                         DN_OK);
    dn_scene_file_destroy(file);

    struct older_state {
        size_t size;
        const char *name;
        dn_object_kind kind;
        dn_motion motion;
        dn_pose pose;
    } states[2] = {{.size = sizeof states[0]}};
    assert_true(dn_worlds_get_object(worlds, 2, 0, (dn_object_state *)states));
    assert_true(states[0].pose.position[2] == 1 && states[1].pose.position[2] == 2);
    assert_false(dn_worlds_get_object(worlds, 2, 1, (dn_object_state *)states));
    assert_int_equal(dn_worlds_move(worlds, 2, 0, NULL, NULL), DN_INVALID_INPUT);
    dn_world_destroy(worlds[0]);
    dn_world_destroy(worlds[1]);
}

static dn_status create_from_text(const dn_run_def *run, void *argument)
{
    (void)argument;
    dn_scene_file *file;
    dn_world *world = NULL;
    dn_status status = dn_scene_file_read("text", scene, strlen(scene), run, &file, NULL);
    if (status == DN_OK)
        status =
            dn_scene_file_create_world(file, (const char *[]){"ball.mass=2"}, 1, run, &world, NULL, NULL);
    dn_scene_file_destroy(file);
    dn_world_destroy(world);
    return status;
}

static void a_scene_takes_its_memory_from_the_callers_allocator(void **state)
{
    (void)state;
    assert_survives_allocation_failures(create_from_text, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_reads_arrays_in_their_unit),
        cmocka_unit_test(a_job_refuses_what_it_would_not_use),
        cmocka_unit_test(worlds_outlive_their_scene_and_fill_an_older_array),
        cmocka_unit_test(a_scene_takes_its_memory_from_the_callers_allocator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
