/* Reads scene files into the defs of a world. docs/scenes.md has the format. */
#ifndef DN_FORMATS_SCENE_FILE_H
#define DN_FORMATS_SCENE_FILE_H

#include "formats/scene/change.h"
#include "formats/scene/keys.h"

typedef struct dn_scene_world {
    dn_world *world;
    double step; /* s */
    size_t steps;
} dn_scene_world;

void dn_scene_file_load(dn_context *context, dn_scene_file *file);
void dn_scene_file_close(dn_scene_file *file);

/* Returns the warnings from its scenes so far, and from the meshes and trajectories that they name. */
dn_texts dn_scene_file_warnings(dn_context *context, const dn_scene_file *file);

/* Returns the paths of the file and of those meshes and trajectories, which no output may replace. */
dn_texts dn_scene_file_inputs(dn_context *context, const dn_scene_file *file);

/* These serialize the hulls, meshes and trajectories that it has read. The bytes then stand for those
 * files. */
void dn_scene_file_pack(dn_writer *out, const dn_scene_file *file);
void dn_scene_file_unpack(dn_context *context, dn_scene_file *file, const char *bytes, size_t size);

typedef void dn_scene_use(dn_context *context, const dn_scene *scene, void *argument);

/* Reads the scene with the changes, in order, and gives it to `use`, in a frame that ends when that returns.
 * Threads may read at once if an earlier reading has named the same hulls, meshes and trajectories. */
dn_status dn_scene_read(dn_scene_file *file, const dn_scene_change *changes, int count, dn_scene_use *use,
                        void *argument, dn_error *error);

/* Does the same, with the frame's allocator and cancellation from `run`, which threads may not share. */
dn_status dn_scene_read_as(const dn_run_def *run, dn_scene_file *file, const dn_scene_change *changes,
                           int count, dn_scene_use *use, void *argument, dn_error *error);

/* Reads the scene and creates its world, which the caller destroys. */
dn_status dn_scene_create_world(dn_scene_file *file, const dn_scene_change *changes, int count,
                                dn_scene_world *result, dn_error *error);

#endif
