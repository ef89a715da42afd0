/* The scratch folder, and the meshes and worlds that inputs are tried on. */
#include "core/geometry/mesh_repair.h"
#include "target.h"

#include <dunnage/scene_file.h>

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a scene or a task can name. Each is copied to the scratch folder, under its own name. */
static const char *const copied[] = {
    "tests/data/tasks/drawer.obj",        "tests/data/tasks/mug.obj",
    "tests/data/tasks/plate.obj",         "tests/data/tasks/whisk.obj",
    "tests/data/awkward/flat_sheet.obj",  "tests/data/awkward/open_box.obj",
    "tests/data/awkward/two_links.obj",   "examples/scenes/carton_move.csv",
    "tests/data/fuzz/scene/seed_cups",    "tests/data/fuzz/scene/seed_bodies",
    "tests/data/fuzz/scene/seed_barrier", "tests/data/fuzz/scene/seed_vbd",
    "tests/data/fuzz/scene/seed_shell"};

enum {
    FIRST_WORLD = sizeof copied / sizeof *copied - FUZZ_WORLDS
};

static const char *copy_path(const fuzz_bench *bench, size_t index)
{
    return dn_format(bench->context, "%s%s", bench->folder, strrchr(copied[index], '/') + 1);
}

fuzz_bytes fuzz_load(dn_context *context, const char *path)
{
    FILE *stream = fopen(path, "rb");
    fuzz_check(stream != NULL, "a seed can be read", path);
    dn_writer bytes = dn_writer_in_memory(context);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, stream)) > 0;)
        dn_put_bytes(&bytes, block, count);
    fclose(stream);
    const char *text = dn_writer_text(&bytes);
    return (fuzz_bytes){text, bytes.length};
}

/* Emptying a file first would make some file systems write it to the disk at once. */
void fuzz_save(const char *path, fuzz_bytes bytes)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    fuzz_check(descriptor >= 0 && write(descriptor, bytes.at, bytes.count) == (ssize_t)bytes.count &&
                   ftruncate(descriptor, (off_t)bytes.count) == 0 && close(descriptor) == 0,
               "a scratch file can be written", path);
}

fuzz_bench fuzz_bench_open(dn_context *context)
{
    const char *parent = getenv("TMPDIR");
    char *folder = dn_format(context, "%s/dunnage-fuzz-XXXXXX", parent ? parent : "/tmp");
    fuzz_check(mkdtemp(folder) != NULL, "a scratch folder can be made", folder);
    char *whole = realpath(folder, NULL);
    fuzz_bench bench = {context, .folder = dn_format(context, "%s/", whole)};
    free(whole);
    for (size_t i = 0; i < sizeof copied / sizeof *copied; i++)
        fuzz_save(copy_path(&bench, i), fuzz_load(context, dn_format(context, FUZZ_ROOT "/%s", copied[i])));
    return bench;
}

void fuzz_bench_close(fuzz_bench *bench)
{
    for (int i = 0; i < FUZZ_WORLDS; i++)
        dn_world_destroy(bench->worlds[i]);
    DIR *folder = opendir(bench->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(bench->folder);
}

dn_subject *fuzz_subject(fuzz_bench *bench, char letter)
{
    size_t index = letter == 'm' ? 1 : letter == 'p' ? 2 : letter == 'w' ? 3 : 0;
    dn_subject *subject = &bench->subjects[index];
    if (subject->mesh)
        return subject;
    dn_mesh_file *file;
    dn_error error = {0};
    dn_status status = dn_mesh_file_read(copy_path(bench, index), NULL, NULL, &file, &error);
    fuzz_check(status == DN_OK, "a seed's mesh can be read", error.message);
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(file, &info);
    subject->mesh = dn_mesh_extended(bench->context, info.mesh, &(dn_mesh_additions){0});
    dn_mesh_file_destroy(file);
    dn_subject_parts(bench->context, subject);
    dn_subject_space(bench->context, subject);
    return subject;
}

dn_world *fuzz_world(fuzz_bench *bench, int index)
{
    if (bench->worlds[index])
        return bench->worlds[index];
    dn_scene_file *file;
    dn_scene_info info = {.size = sizeof info};
    dn_error error = {0};
    bool is_made =
        dn_scene_file_read(copy_path(bench, FIRST_WORLD + (size_t)index), NULL, 0, NULL, &file, &error) ==
            DN_OK &&
        dn_scene_file_create_world(file, NULL, 0, NULL, &bench->worlds[index], &info, &error) == DN_OK;
    fuzz_check(is_made, "a seed's world can be made", error.message);
    dn_scene_file_destroy(file);
    dn_world *world = bench->worlds[index];
    while (dn_world_time(world) < info.duration)
        fuzz_check(dn_world_step(world) != DN_HEALTH_INVALID, "a seed's world runs",
                   copied[FIRST_WORLD + index]);
    size_t size = dn_world_state_size(world);
    char *state = DN_NEW(bench->context, char, size + 1);
    dn_world_save(world, state, size, NULL);
    bench->states[index] = (fuzz_bytes){state, size};
    return world;
}
