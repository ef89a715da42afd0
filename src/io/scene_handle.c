/* The public face of a scene file. */
#include <dunnage/scene_file.h>

#include "base/sized.h"
#include "io/scene_file.h"

enum {
    MOST_CHANGES = 100000
};

typedef struct scene_handle {
    dn_scene_file file; /* first, so that the two pointers are one */
    char *warnings;
    char path[];
} scene_handle;

typedef struct opening {
    const char *path;
    const void *contents;
    size_t size;
    scene_handle *handle;
} opening;

static void open_file(dn_context *context, void *argument)
{
    opening *call = argument;
    size_t path_size = strlen(call->path) + 1;
    scene_handle *handle = dn_allocate(context, 1, sizeof *handle + path_size);
    memcpy(handle->path, call->path, path_size);
    dn_keep(context, handle);
    call->handle = handle;
    handle->file.json = (dn_json_file){.path = handle->path, .contents = call->contents, .size = call->size};
    dn_scene_file_load(context, &handle->file);
}

dn_status dn_scene_file_read(const char *path, const void *contents, size_t size, const dn_run_def *run,
                             dn_scene_file **file, dn_error *error)
{
    if (file)
        *file = NULL;
    if (!path || !file)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_scene_file_read needs a path and a result");
    opening call = {path, contents, size, NULL};
    dn_status status = dn_run(run, open_file, &call, error);
    if (status == DN_OK)
        *file = &call.handle->file;
    else
        dn_scene_file_destroy((dn_scene_file *)call.handle);
    return status;
}

void dn_scene_file_destroy(dn_scene_file *file)
{
    if (!file)
        return;
    dn_scene_file_close(file);
    dn_release_kept(((scene_handle *)file)->warnings);
    dn_release_kept(file);
}

typedef struct creating {
    scene_handle *handle;
    const char *const *changes;
    int change_count;
    dn_world **world;
    dn_scene_info info;
} creating;

static void create_world(dn_context *context, const dn_scene *scene, void *argument)
{
    creating *call = argument;
    scene_handle *handle = call->handle;
    dn_texts warnings = dn_scene_file_warnings(context, &handle->file);
    char *lines = DN_NEW(context, char, 1);
    for (int i = 0; i < warnings.count; i++)
        lines = dn_format(context, "%s%s\n", lines, warnings.items[i]);
    dn_error error;
    if (dn_world_create(&scene->world, handle->file.run, call->world, &error) != DN_OK)
        dn_fail(context, error.status, "%s: %s", handle->path, error.message);
    dn_keep(context, lines);
    dn_release_kept(handle->warnings);
    handle->warnings = lines;
    call->info = (dn_scene_info){sizeof call->info, scene->world.step, scene->duration, lines};
}

static void change_and_create(dn_context *context, void *argument)
{
    creating *call = argument;
    dn_scene_file *file = &call->handle->file;
    dn_scene_change *changes = DN_NEW(context, dn_scene_change, call->change_count);
    for (int i = 0; i < call->change_count; i++)
        changes[i] = dn_scene_parse_change(context, file, call->changes[i] ? call->changes[i] : "");
    dn_error error;
    if (dn_scene_read_as(file->run, file, changes, call->change_count, create_world, call, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
}

dn_status dn_scene_file_create_world(dn_scene_file *file, const char *const *changes, size_t change_count,
                                     const dn_run_def *run, dn_world **world, dn_scene_info *info,
                                     dn_error *error)
{
    if (world)
        *world = NULL;
    if (!file || !world || change_count > MOST_CHANGES || (change_count > 0 && !changes))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_scene_file_create_world needs a file, a result and at most %d changes",
                            MOST_CHANGES);
    creating call = {(scene_handle *)file, changes, (int)change_count, world, {0}};
    file->run = run;
    dn_status status = dn_run(run, change_and_create, &call, error);
    file->run = NULL;
    if (status == DN_OK)
        dn_sized_copy(info, &call.info);
    return status;
}
