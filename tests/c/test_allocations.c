/* Every public call and every job, with its allocations refused one at a time. */
#include "refusing_malloc.h"
#include "support_check.h"
#include "support_jobs.h"

#include <dunnage/batch.h>
#include <dunnage/collider_files.h>
#include <dunnage/input.h>
#include <dunnage/link.h>
#include <dunnage/mesh_file.h>
#include <dunnage/scene_file.h>

#include <assimp/cimport.h>
#include <stdio.h>
#include <string.h>

#define AWKWARD DN_TEST_DATA "/awkward/"

static dn_status use_mesh(const dn_mesh *mesh, dn_error *error)
{
    dn_collider *found = NULL, *read = NULL;
    dn_mass_properties mass = {.size = sizeof mass};
    dn_grade grade = {.size = sizeof grade};
    dn_status status = dn_mesh_mass_properties(mesh, 0.001, NULL, &mass, error);
    if (status == DN_OK)
        status = dn_collide(mesh, NULL, NULL, &found, NULL, error);
    if (status == DN_OK)
        status = dn_collider_write(found, mesh, "out", NULL, NULL, error);
    if (status == DN_OK)
        status = dn_collider_read("out/hulls", NULL, NULL, &read, error);
    if (status == DN_OK)
        status = dn_collider_check(read, mesh, NULL, NULL, &grade, error);
    dn_collider_destroy(found);
    dn_collider_destroy(read);
    return status;
}

static dn_status use_arrays(const void *argument, dn_error *error)
{
    (void)argument;
    static const double corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const uint32_t triangles[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    dn_mesh_def def = {.size = sizeof def,
                       .vertices = corners,
                       .vertex_count = 4,
                       .triangles = triangles,
                       .triangle_count = 4};
    dn_mesh *mesh = NULL;
    dn_collider *collider = NULL;
    dn_status status = dn_collider_create(corners, &def.vertex_count, 1, NULL, &collider, error);
    if (status == DN_OK)
        status = dn_mesh_create(&def, NULL, &mesh, error);
    if (status == DN_OK)
        status = use_mesh(mesh, error);
    dn_collider_destroy(collider);
    dn_mesh_destroy(mesh);
    return status;
}

typedef struct mesh_reading {
    const char *path;
    size_t *triangles; /* of the first reading; 0 before it */
} mesh_reading;

static dn_status read_mesh(const void *argument, dn_error *error)
{
    const mesh_reading *reading = argument;
    dn_mesh_file *file;
    dn_status status = dn_mesh_file_read(reading->path, NULL, NULL, &file, error);
    if (status != DN_OK)
        return status;
    dn_mesh_file_info read = {.size = sizeof read};
    dn_mesh_info mesh = {.size = sizeof mesh};
    dn_mesh_file_get_info(file, &read);
    dn_mesh_get_info(read.mesh, &mesh);
    dn_mesh_file_destroy(file);
    if (*reading->triangles == 0)
        *reading->triangles = mesh.triangle_count;
    return mesh.triangle_count == *reading->triangles ? DN_OK : DN_INTERNAL_ERROR;
}

static void sweep_file(const char *path, bool spares_libraries)
{
    mesh_reading reading = {path, &(size_t){0}};
    assert_int_equal(read_mesh(&reading, NULL), DN_OK); /* assimp keeps blocks from its first use */
    assert_survives_refusals(strrchr(path, '/') + 1, (sweep){read_mesh, &reading, spares_libraries});
}

static void meshes_and_colliders(void **state)
{
    (void)state;
    assert_survives_refusals("arrays", (sweep){use_arrays, NULL, false});
}

static void mesh_files(void **state)
{
    (void)state;
    sweep_file(AWKWARD "concave_ngon.obj", false);
    sweep_file(AWKWARD "ascii.stl", false);
    sweep_file(AWKWARD "node_transforms.gltf", true); /* Jansson may abort */
    sweep_file(DN_TEST_DATA "/blocks.3mf", true);     /* minizip 1.1 may leak */
    sweep_file(DN_TEST_DATA "/fuzz/dae/seed_skin", false);
    assert_null(aiImportFile("absent", 0)); /* assimp keeps a block for the text of its last error */
    sweep_file(DN_TEST_DATA "/blocks.fbx", true);
}

static dn_status use_world(dn_world *world, dn_error *error)
{
    static char saved[1 << 22];
    size_t size = dn_world_state_size(world);
    dn_link link = {.size = sizeof link, .object = 1, .pose = {{1, 0, 0}, {1, 0, 0, 0}}};
    dn_status status = dn_world_save(world, saved, sizeof saved, error);
    if (status == DN_OK)
        status = dn_worlds_step(&world, 1, 1, NULL, error);
    if (status == DN_OK)
        status = dn_world_restore(world, saved, size, error);
    return status == DN_OK ? dn_world_step_linked(world, (dn_link *[]){&link}, 1, error) : status;
}

static dn_status use_scene(const void *argument, dn_error *error)
{
    const char *const *changes = argument;
    size_t count = 0;
    while (changes[count])
        count++;
    dn_scene_file *file;
    dn_world *world = NULL;
    dn_status status = dn_scene_file_read("kinds.json", NULL, 0, NULL, &file, error);
    if (status == DN_OK)
        status = dn_scene_file_create_world(file, changes, count, NULL, &world, NULL, error);
    dn_scene_file_destroy(file);
    if (status == DN_OK)
        status = use_world(world, error);
    dn_world_destroy(world);
    return status;
}

static void worlds(void **state)
{
    (void)state;
    assert_survives_refusals(
        "modes, barrier",
        (sweep){use_scene, JOB("box.board=C", "box.board.transverse_shear=false", "bag.position=[2,0,5cm]"),
                false});
    assert_survives_refusals("vbd", (sweep){use_scene, JOB("label.solver=vbd", "bag.solver=vbd"), false});
    assert_survives_refusals(
        "shell", (sweep){use_scene, JOB("films=[]", "loads=[]", "box.solver=vbd", "duration=0.002"), false});
}

static void count_input(const char *value, const char *path, void *count)
{
    (void)value;
    (void)path;
    ++*(int *)count;
}

static dn_status list_inputs(const void *changes, dn_error *error)
{
    int count = 0;
    dn_status status = dn_list_inputs("kinds.json", changes, 1, count_input, &count, NULL, error);
    return status == DN_OK && count == 0 ? DN_INTERNAL_ERROR : status;
}

static void inputs(void **state)
{
    (void)state;
    assert_survives_refusals("inputs", (sweep){list_inputs, JOB("bag.mesh=corner.obj"), false});
}

static dn_status run_job(const void *words, dn_error *error)
{
    return run_words(words, NULL, error);
}

/* Each job replaces the output of the one before. */
static void sweep_job(const char *const *words)
{
    assert_survives_refusals(words[0], (sweep){run_job, words, false});
}

static void collide_and_check(void **state)
{
    (void)state;
    remove_folder("out");
    sweep_job(JOB("collide", "corner.obj", "-o", "out", "--effort", "0"));
    sweep_job(JOB("check", "corner.obj", "out/hulls.obj"));
    sweep_job(JOB("collide", "corner.obj", "-o", "out", "--effort", "0", "--task", "corner.task.json"));
}

static void parts_prompts_and_images(void **state)
{
    (void)state;
    if (!sweeps_everything())
        skip(); /* one run of these is too slow for a sample */
    sweep_job(JOB("collide", "corner.obj", "-o", "out", "--effort", "0", "--image", "corner.png", "--image",
                  "corner.jpg", "--prompt", "grasp it and stand it on the table"));
    remove_folder("out");
    sweep_job(JOB("parts", "peg.obj", "-o", "out"));
}

static void run_and_calibrate(void **state)
{
    (void)state;
    remove_folder("out");
    sweep_job(JOB("run", "pick.json", "-o", "out", "--trajectory", "50", "--frames", "10", "--worlds", "2",
                  "--set", "box.contents.mass=0.3..0.4"));
    assert_true(copy_folder("out", "logs"));
    sweep_job(JOB("run", "pick.json", "-o", "out", "--set", "tool.drive=[]", "--set",
                  "tool.trajectory=logs/trajectory.csv"));
    assert_int_equal(rename("out/trace.csv", "first.csv"), 0);
    remove_folder("out");
    sweep_job(JOB("calibrate", "pick.json", "first.csv", "-o", "out", "--fit", "box.contents.mass",
                  "--starts", "1", "--hold-out", "logs/trac*.csv"));
}

static void envelope(void **state)
{
    (void)state;
    remove_folder("out");
    sweep_job(JOB("envelope", "pick.json", "-o", "out", "--slice", "fx,fz", "--slice-points", "4", "--rows",
                  sweeps_everything() ? "12" : "0", "--path", "rigid", "--ramp-rate", "1"));
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_and_colliders),
        cmocka_unit_test(mesh_files),
        cmocka_unit_test(worlds),
        cmocka_unit_test(inputs),
        cmocka_unit_test(collide_and_check),
        cmocka_unit_test(parts_prompts_and_images),
        cmocka_unit_test(run_and_calibrate),
        cmocka_unit_test(envelope),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
