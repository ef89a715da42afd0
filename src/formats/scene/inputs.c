/* Lists the files that a mesh, a task or a scene names, without building anything from them. */
#include <dunnage/input.h>

#include "formats/mesh/gltf_data.h"
#include "formats/mesh/hulls.h"
#include "formats/mesh/reader.h"
#include "formats/scene/file.h"
#include "formats/scene/hulls.h"
#include "formats/scene/value.h"

#include <string.h>
#include <sys/stat.h>

typedef struct listing {
    dn_scene_file file; /* a task names its meshes by the same keys */
    const char *const *changes;
    size_t change_count;
    json_t *pending;
    dn_input_fn found;
    void *user;
    const char *value; /* the path in hand, as the JSON has it */
} listing;

typedef struct mesh_listing {
    const listing *all;
    const char *path;
    dn_read_handles handles;
} mesh_listing;

static bool report(const listing *self, const char *path)
{
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (is_file)
        self->found(self->value, path, self->user);
    return is_file;
}

/* What is wrong with a file is for its reader to say. */
static bool is_fatal(dn_status status)
{
    return status == DN_OUT_OF_MEMORY || status == DN_CANCELLED;
}

static void visit(dn_context *context, const listing *self, const char *path,
                  void (*body)(dn_context *context, void *argument))
{
    mesh_listing mesh = {.all = self, .path = path};
    dn_error error;
    if (is_fatal(dn_read_run(dn_run_of(context), body, &mesh, &mesh.handles, path, &error)))
        dn_fail(context, error.status, "%s", error.message);
}

/* No other format's side files are read, since materials are ignored. */
static void list_buffers(dn_context *context, void *argument)
{
    mesh_listing *mesh = argument;
    dn_reader reader = {.context = context, .handles = &mesh->handles, .path = mesh->path};
    dn_reader_load(&reader);
    if (reader.format != DN_FORMAT_GLTF && reader.format != DN_FORMAT_GLB)
        return;
    dn_texts paths = dn_gltf_buffer_paths(&reader);
    for (int i = 0; i < paths.count; i++)
        report(mesh->all, paths.items[i]);
}

static void list_file(dn_context *context, const listing *self, const char *path)
{
    if (report(self, path))
        visit(context, self, path, list_buffers);
}

static void list_folder(dn_context *context, void *argument)
{
    mesh_listing *folder = argument;
    dn_texts paths = dn_list_hull_files(context, &folder->handles, folder->path);
    for (int i = 0; i < paths.count; i++)
        list_file(context, folder->all, paths.items[i]);
}

static void list_hulls(const listing *self, dn_json_node node)
{
    dn_hulls_paths paths = dn_scene_find_hulls(node.context, dn_scene_read_hulls_path(&self->file, node));
    list_file(node.context, self, paths.hulls);
    visit(node.context, self, paths.hulls, list_folder);
    if (paths.report)
        report(self, paths.report);
}

static void list_value(dn_context *context, listing *self, const char *key, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        list_value(context, self, NULL, json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        list_value(context, self, json_object_iter_key(at), json_object_iter_value(at));
    if (!key || json_string_length(value) == 0 || !dn_scene_is_path_key(key))
        return;
    dn_json_node node = {context, self->file.json.path, key, value};
    self->value = json_string_value(value);
    if (strcmp(key, "hulls") == 0)
        list_hulls(self, node);
    else
        list_file(context, self, dn_scene_read_path(&self->file, node));
}

static void list_all(dn_context *context, void *argument)
{
    listing *self = argument;
    const char *path = self->file.json.path;
    visit(context, self, path, list_buffers);
    if (dn_format_of_extension(path) != DN_FORMAT_UNKNOWN)
        return;
    dn_scene_file_load(context, &self->file);
    dn_json_node root = {context, path, "", self->file.json.root};
    for (size_t i = 0; i < self->change_count; i++) {
        dn_scene_change change = dn_scene_parse_change(context, &self->file, self->changes[i]);
        dn_scene_apply_change(root, &change, &self->pending);
    }
    list_value(context, self, NULL, root.value);
}

dn_status dn_list_inputs(const char *path, const char *const *changes, size_t change_count, dn_input_fn found,
                         void *user, const dn_run_def *run, dn_error *error)
{
    if (!path || !found || (change_count > 0 && !changes))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_list_inputs needs a path, a function and its changes");
    listing self = {{.json.path = path}, changes, change_count, NULL, found, user, ""};
    dn_error cause;
    dn_status status = dn_run(run, list_all, &self, &cause);
    json_decref(self.pending);
    dn_scene_file_close(&self.file);
    return is_fatal(status) ? dn_error_set(error, status, "%s", cause.message) : DN_OK;
}
