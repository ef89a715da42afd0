/* The public API of scene files (dunnage/scene_file.h). */
#include <dunnage/scene_file.h>

#include "core/base/sized.h"
#include "formats/scene/file.h"
#include "formats/text/pack.h"

#include <zlib.h>

enum {
    MAX_CHANGES = 100000
};

typedef struct scene_handle {
    dn_scene_file file; /* first, so that the two pointers are one */
    char *warnings;
    char *saved; /* its inputs, then their CRC-32 */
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
    dn_release_kept(((scene_handle *)file)->saved);
    dn_release_kept(file);
}

typedef struct saving {
    scene_handle *handle;
    const char *bytes;
    size_t size;
} saving;

static void save_inputs(dn_context *context, void *argument)
{
    saving *call = argument;
    dn_writer out = dn_writer_in_memory(context);
    dn_scene_file_pack(&out, &call->handle->file);
    uint32_t sum = (uint32_t)crc32_z(0, (const Bytef *)out.text, out.length);
    dn_put_bytes(&out, (const char *)&sum, sizeof sum);
    dn_keep(context, out.text);
    dn_release_kept(call->handle->saved);
    call->bytes = call->handle->saved = out.text;
    call->size = out.length;
}

dn_status dn_scene_file_save_inputs(dn_scene_file *file, const void **bytes, size_t *size, dn_error *error)
{
    if (!file || !bytes || !size)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "saving inputs needs a scene file, and places for the result");
    saving call = {(scene_handle *)file, NULL, 0};
    dn_status status = dn_run(NULL, save_inputs, &call, error);
    *bytes = call.bytes;
    *size = call.size;
    return status;
}

static void restore_inputs(dn_context *context, void *argument)
{
    const saving *call = argument;
    uint32_t sum;
    dn_unpack_require(&(dn_packed_bytes){.context = context}, call->size > sizeof sum);
    size_t size = call->size - sizeof sum;
    memcpy(&sum, call->bytes + size, sizeof sum);
    dn_unpack_require(&(dn_packed_bytes){.context = context},
                      sum == crc32_z(0, (const Bytef *)call->bytes, size));
    dn_scene_file_unpack(context, &call->handle->file, call->bytes, size);
}

dn_status dn_scene_file_restore_inputs(dn_scene_file *file, const void *bytes, size_t size, dn_error *error)
{
    if (!file || !bytes)
        return dn_error_set(error, DN_INVALID_INPUT, "restoring inputs needs a scene file and bytes");
    return dn_run(NULL, restore_inputs, &(saving){(scene_handle *)file, bytes, size}, error);
}

/* A call makes one request for each world. */
typedef struct world_request {
    dn_scene_file *file;
    const dn_run_def *run; /* of the present reading */
    dn_scene_change *changes;
    int change_count;
    dn_world **world;
    dn_scene_info info;
} world_request;

typedef struct creating {
    scene_handle *handle;
    const char *const *changes;
    const size_t *change_counts;
    size_t count;
    dn_world **worlds;
    dn_scene_info *infos;
    world_request *orders;
    size_t refused;
} creating;

static void create_world(dn_context *context, const dn_scene *scene, void *argument)
{
    world_request *own = argument;
    dn_error error;
    if (dn_world_create(&scene->world, own->run, own->world, &error) != DN_OK)
        dn_fail(context, error.status, "%s: %s", own->file->json.path, error.message);
    own->info = (dn_scene_info){sizeof own->info, scene->world.step, scene->duration, NULL};
}

static void only_read(dn_context *context, const dn_scene *scene, void *argument)
{
    (void)context;
    (void)scene;
    (void)argument;
}

static dn_status read_request(world_request *own, const dn_run_def *run, dn_scene_use *use, dn_error *error)
{
    own->run = run;
    return dn_scene_read_as(own->run, own->file, own->changes, own->change_count, use, own, error);
}

static void try_request(dn_context *context, int index, void *argument)
{
    dn_run_def run = dn_inner_run(dn_run_of(context));
    read_request((world_request *)argument + index, &run, create_world, NULL);
}

/* Each scene is first read in turn, since that may load the files which the threads then share. A world that
 * they fail to make is tried again by the caller, for the reason. */
static void create_on_threads(dn_context *context, const creating *call)
{
    int readable = 0;
    while ((size_t)readable < call->count &&
           read_request(&call->orders[readable], call->handle->file.run, only_read, NULL) == DN_OK)
        readable++;
    dn_parallel_for(context, readable, try_request, call->orders);
}

static void keep_warnings(dn_context *context, scene_handle *handle)
{
    dn_texts warnings = dn_scene_file_warnings(context, &handle->file);
    char *lines = DN_NEW(context, char, 1);
    for (int i = 0; i < warnings.count; i++)
        lines = dn_format(context, "%s%s\n", lines, warnings.items[i]);
    dn_keep(context, lines);
    dn_release_kept(handle->warnings);
    handle->warnings = lines;
}

static void create_all(dn_context *context, void *argument)
{
    creating *call = argument;
    dn_scene_file *file = &call->handle->file;
    const char *const *text = call->changes;
    call->orders = DN_NEW(context, world_request, call->count);
    for (size_t i = 0; i < call->count; i++) {
        size_t count = call->change_counts[call->refused = i];
        if (count > MAX_CHANGES || (count > 0 && !text))
            dn_fail(context, DN_INVALID_INPUT, "a world has %zu changes; give a list of at most %d", count,
                    MAX_CHANGES);
        call->orders[i] = (world_request){
            file, NULL, DN_NEW(context, dn_scene_change, count), (int)count, &call->worlds[i], {0}};
        for (size_t k = 0; k < count; k++, text++)
            call->orders[i].changes[k] = dn_scene_parse_change(context, file, *text ? *text : "");
    }
    if (call->count > 1 && dn_worker_count(context) > 1 && !file->run->allocator)
        create_on_threads(context, call);
    dn_error error;
    for (size_t i = 0; i < call->count; i++)
        if (!call->worlds[call->refused = i] &&
            read_request(&call->orders[i], file->run, create_world, &error) != DN_OK)
            dn_fail(context, error.status, "%s", error.message);
    keep_warnings(context, call->handle);
    for (size_t i = 0; call->infos && i < call->count; i++) {
        call->orders[i].info.warnings = call->handle->warnings;
        dn_sized_copy(dn_sized_item(call->infos, i), &call->orders[i].info);
    }
}

dn_status dn_scene_file_create_worlds(dn_scene_file *file, const char *const *changes,
                                      const size_t *change_counts, size_t count, const dn_run_def *run,
                                      dn_world **worlds, dn_scene_info *infos, size_t *refused,
                                      dn_error *error)
{
    for (size_t i = 0; worlds && i < count; i++)
        worlds[i] = NULL;
    if (!file || !worlds || !change_counts || count > INT32_MAX)
        return dn_error_set(
            error, DN_INVALID_INPUT,
            "creating worlds needs a scene file, and a result and a count of changes for each");
    creating call = {(scene_handle *)file, changes, change_counts, count, worlds, infos, NULL, 0};
    file->run = run;
    dn_status status = dn_run(run, create_all, &call, error);
    file->run = NULL;
    for (size_t i = 0; status != DN_OK && i < count; i++) {
        dn_world_destroy(worlds[i]);
        worlds[i] = NULL;
    }
    if (refused)
        *refused = call.refused;
    return status;
}

dn_status dn_scene_file_create_world(dn_scene_file *file, const char *const *changes, size_t change_count,
                                     const dn_run_def *run, dn_world **world, dn_scene_info *info,
                                     dn_error *error)
{
    return dn_scene_file_create_worlds(file, changes, &change_count, 1, run, world, info, NULL, error);
}
