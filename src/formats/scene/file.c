#include "formats/scene/file.h"

#include "formats/scene/film.h"
#include "formats/scene/hulls.h"
#include "formats/scene/mesh.h"
#include "formats/scene/object.h"
#include "formats/scene/trajectory.h"
#include "formats/scene/value.h"
#include "sim/dynamics/parameters.h"
#include "sim/film/parameters.h"
#include "sim/model/shape.h"
#include "sim/suction/parameters.h"

#include <jansson.h>
#include <math.h>

enum {
    MAX_OBJECTS = 2000, /* of one kind; the world limits their sum */
    MAX_LOADS = 100000,
    PACK_VERSION = 1,
    FACE_COUNT = DN_FACE_MINUS_Z + 1
};

void dn_scene_file_load(dn_context *context, dn_scene_file *file)
{
    static const dn_list_limit limits[] = {{"bodies", MAX_OBJECTS},
                                           {"cartons", MAX_OBJECTS},
                                           {"grippers", MAX_OBJECTS},
                                           {"films", MAX_OBJECTS},
                                           {"loads", MAX_LOADS},
                                           {"pins", DN_MAX_PINS},
                                           {"cups", DN_MAX_CUPS},
                                           {"hulls", DN_MAX_PIECES},
                                           {"vertices", 3 * DN_MAX_FILM_VERTICES},
                                           {"triangles", 3 * DN_MAX_FILM_VERTICES},
                                           {NULL, 0}};
    file->json.limits = limits;
    dn_json_check_version(dn_json_load(context, &file->json), DN_SCENE_VERSION);
}

void dn_scene_file_close(dn_scene_file *file)
{
    dn_json_unload(&file->json);
    dn_scene_release_hulls(file);
    dn_scene_release_meshes(file);
    dn_scene_release_recordings(file);
    while (file->warning_list) {
        dn_scene_warning *note = file->warning_list;
        file->warning_list = note->next;
        dn_release_kept(note);
    }
}

dn_texts dn_scene_file_warnings(dn_context *context, const dn_scene_file *file)
{
    dn_texts warnings = {0};
    dn_scene_add_mesh_warnings(context, file, &warnings);
    for (const dn_scene_warning *note = file->warning_list; note; note = note->next)
        DN_PUSH(context, warnings, dn_format(context, "%s", note->text));
    dn_scene_add_recording_warnings(context, file, &warnings);
    return warnings;
}

dn_texts dn_scene_file_inputs(dn_context *context, const dn_scene_file *file)
{
    dn_texts paths = {0};
    DN_PUSH(context, paths, file->json.path);
    dn_scene_add_recording_paths(context, file, &paths);
    dn_scene_add_mesh_paths(context, file, &paths);
    return paths;
}

void dn_scene_file_pack(dn_writer *out, const dn_scene_file *file)
{
    dn_pack_count(out, PACK_VERSION);
    dn_scene_pack_hulls(out, file);
    dn_scene_pack_meshes(out, file);
    dn_scene_pack_recordings(out, file);
    dn_scene_pack_primitives(out, file);
}

void dn_scene_file_unpack(dn_context *context, dn_scene_file *file, const char *bytes, size_t size)
{
    dn_packed_bytes in = {context, bytes, bytes + size};
    if (dn_unpack_count(&in) > PACK_VERSION)
        dn_fail(context, DN_INVALID_INPUT,
                "the saved files of the scene are newer than this Dunnage; update Dunnage");
    dn_scene_unpack_hulls(&in, file);
    dn_scene_unpack_meshes(&in, file);
    dn_scene_unpack_recordings(&in, file);
    dn_scene_unpack_primitives(&in, file);
}

/* Returns the names of what a load can act on, cartons first. */
static dn_texts load_targets(dn_context *context, const dn_world_def *world)
{
    dn_texts names = {0};
    for (size_t i = 0; i < world->carton_count; i++)
        DN_PUSH(context, names, world->cartons[i]->name);
    for (size_t i = 0; i < world->body_count; i++)
        if (world->bodies[i]->motion == DN_MOTION_DYNAMIC)
            DN_PUSH(context, names, world->bodies[i]->name);
    return names;
}

static const char *read_target(dn_json_node node, dn_texts targets)
{
    if (targets.count == 0)
        dn_json_fail(node, "there is nothing to load; add a carton or a dynamic body");
    return node.value ? dn_scene_read_reference(node, targets, "a carton or a dynamic body")
                      : targets.items[0];
}

static const dn_load_def *read_load(dn_json_node node, dn_texts targets)
{
    dn_load_def *def = DN_NEW(node.context, dn_load_def, 1);
    dn_load_def_init(def, sizeof *def);
    dn_scene_read_table(node, dn_load_table(), DN_EXTRA_KEYS("on", "face"), def);
    def->on = read_target(dn_json_member(node, "on"), targets);
    const char *faces[FACE_COUNT + 1] = {0};
    for (int face = 0; face < FACE_COUNT; face++)
        faces[face] = dn_face_name(face);
    dn_scene_read_value(dn_json_member(node, "face"),
                        &(dn_parameter){DN_FIELD(dn_load_def, face, CHOICE), .choices = faces}, def);
    return def;
}

static void read_lists(dn_scene_file *file, dn_json_node root, dn_world_def *world)
{
    dn_context *context = root.context;
    dn_json_node list = dn_json_member(root, dn_scene_list_name(DN_OBJECT_BODY));
    world->body_count = (size_t)dn_scene_length(list, MAX_OBJECTS);
    const dn_body_def **bodies = DN_NEW(context, const dn_body_def *, world->body_count);
    for (int i = 0; i < (int)world->body_count; i++)
        bodies[i] = dn_scene_read_body(file, dn_json_element(list, i), i);
    world->bodies = bodies;

    list = dn_json_member(root, dn_scene_list_name(DN_OBJECT_CARTON));
    world->carton_count = (size_t)dn_scene_length(list, MAX_OBJECTS);
    const dn_carton_def **cartons = DN_NEW(context, const dn_carton_def *, world->carton_count);
    for (int i = 0; i < (int)world->carton_count; i++)
        cartons[i] = dn_scene_read_carton(dn_json_element(list, i), i);
    world->cartons = cartons;

    list = dn_json_member(root, dn_scene_list_name(DN_OBJECT_GRIPPER));
    world->gripper_count = (size_t)dn_scene_length(list, MAX_OBJECTS);
    const dn_gripper_def **grippers = DN_NEW(context, const dn_gripper_def *, world->gripper_count);
    for (int i = 0; i < (int)world->gripper_count; i++)
        grippers[i] = dn_scene_read_gripper(file, dn_json_element(list, i), i);
    world->grippers = grippers;

    list = dn_json_member(root, dn_scene_list_name(DN_OBJECT_FILM));
    world->film_count = (size_t)dn_scene_length(list, MAX_OBJECTS);
    const dn_film_def **films = DN_NEW(context, const dn_film_def *, world->film_count);
    for (int i = 0; i < (int)world->film_count; i++)
        films[i] = dn_scene_read_film(file, world, dn_json_element(list, i), i);
    world->films = films;

    list = dn_json_member(root, "loads");
    world->load_count = (size_t)dn_scene_length(list, MAX_LOADS);
    const dn_load_def **loads = DN_NEW(context, const dn_load_def *, world->load_count);
    dn_texts targets = load_targets(context, world);
    for (int i = 0; i < (int)world->load_count; i++)
        loads[i] = read_load(dn_json_element(list, i), targets);
    world->loads = loads;
}

static dn_scene read_root(dn_scene_file *file, dn_json_node root)
{
    dn_json_check_version(root, DN_SCENE_VERSION);
    dn_json_keys keys = dn_scene_top_keys(root.context);
    dn_json_refuse_other_keys(root, &keys);
    DN_PUSH(root.context, keys, NULL);
    dn_scene scene = {0};
    dn_table_set_defaults(dn_scene_table(), &scene);
    dn_scene_read_table(root, dn_scene_table(), keys.items, &scene);
    dn_world_def_init(&scene.world, sizeof scene.world);
    dn_scene_read_table(root, dn_world_table(), keys.items, &scene.world);
    read_lists(file, root, &scene.world);
    double played = dn_scene_trajectories_end(&scene.world);
    if (played > 0 && !dn_json_member(root, "duration").value)
        scene.duration = played;
    double steps = fmax(ceil(scene.duration / scene.world.step - 1e-6), 1);
    if (steps > DN_MAX_SCENE_STEPS)
        dn_json_fail_as(dn_json_member(root, "duration"), DN_LIMIT_EXCEEDED,
                        dn_format(root.context, "%g s is %.0f steps; give at most %d steps, or %g s",
                                  scene.duration, steps, DN_MAX_SCENE_STEPS,
                                  DN_MAX_SCENE_STEPS * scene.world.step));
    scene.steps = (size_t)steps;
    return scene;
}

/* It holds the changed copy of the JSON, so it lives outside dn_run. */
typedef struct reading {
    dn_scene_file *file;
    const dn_scene_change *changes;
    int change_count;
    dn_scene_use *use;
    void *argument;
    json_t *copy, *pending;
} reading;

static void read_and_use(dn_context *context, void *argument)
{
    reading *self = argument;
    dn_json_node root = {context, self->file->json.path, "", self->file->json.root};
    if (self->change_count > 0) {
        root.value = self->copy;
        for (int i = 0; i < self->change_count; i++)
            dn_scene_apply_change(root, &self->changes[i], &self->pending);
        root.path = dn_format(context, "%s, as set", root.path);
    }
    dn_scene scene = read_root(self->file, root);
    self->use(context, &scene, self->argument);
}

dn_status dn_scene_read_as(const dn_run_def *run, dn_scene_file *file, const dn_scene_change *changes,
                           int count, dn_scene_use *use, void *argument, dn_error *error)
{
    reading self = {file, changes, count, use, argument, NULL, NULL};
    self.copy = count > 0 ? json_deep_copy(file->json.root) : NULL;
    if (count > 0 && !self.copy)
        return dn_error_set(error, DN_OUT_OF_MEMORY, "out of memory");
    dn_status status = dn_run(run, read_and_use, &self, error);
    json_decref(self.copy);
    json_decref(self.pending);
    return status;
}

dn_status dn_scene_read(dn_scene_file *file, const dn_scene_change *changes, int count, dn_scene_use *use,
                        void *argument, dn_error *error)
{
    dn_run_def run = dn_inner_run(file->run);
    return dn_scene_read_as(&run, file, changes, count, use, argument, error);
}

typedef struct creating {
    const char *path;
    dn_scene_world *result;
} creating;

static void create_world(dn_context *context, const dn_scene *scene, void *argument)
{
    const creating *call = argument;
    *call->result = (dn_scene_world){NULL, scene->world.step, scene->steps};
    dn_error error;
    if (dn_world_create(&scene->world, dn_run_of(context), &call->result->world, &error) != DN_OK)
        dn_fail(context, error.status, "%s: %s", call->path, error.message);
}

dn_status dn_scene_create_world(dn_scene_file *file, const dn_scene_change *changes, int count,
                                dn_scene_world *result, dn_error *error)
{
    *result = (dn_scene_world){0};
    return dn_scene_read(file, changes, count, create_world, &(creating){file->json.path, result}, error);
}
