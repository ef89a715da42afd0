/* Worlds from scene files, which docs/scenes.md describes. In libdunnage-tools. */
#ifndef DUNNAGE_SCENE_FILE_H
#define DUNNAGE_SCENE_FILE_H

#include <dunnage/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It keeps the hulls, meshes and trajectories that its worlds have named, so one thread at a time may use
 * it. Its worlds do not need it. */
typedef struct dn_scene_file dn_scene_file;

typedef struct dn_scene_info {
    size_t size;
    double step;          /* s */
    double duration;      /* s */
    const char *warnings; /* UTF-8, one a line; lives until the next call with the dn_scene_file */
} dn_scene_info;

/* With `contents`, the file need not exist: `path` names it in messages, and its folder is where the scene's
 * own paths start. With NULL, the file is read. */
DN_API dn_status dn_scene_file_read(const char *path, const void *contents, size_t size,
                                    const dn_run_def *run, dn_scene_file **file, dn_error *error);
DN_API void dn_scene_file_destroy(dn_scene_file *file);

/* The hulls, meshes and trajectories that its worlds have named so far, as bytes, which live until the next
 * such call. Restored into a scene file of the same path, they stand for those files. */
DN_API dn_status dn_scene_file_save_inputs(dn_scene_file *file, const void **bytes, size_t *size,
                                           dn_error *error);
DN_API dn_status dn_scene_file_restore_inputs(dn_scene_file *file, const void *bytes, size_t size,
                                              dn_error *error);

/* Each change is PATH=VALUE, as in "box.contents.mass=5", and they apply in order. `info` may be NULL. */
DN_API dn_status dn_scene_file_create_world(dn_scene_file *file, const char *const *changes,
                                            size_t change_count, const dn_run_def *run, dn_world **world,
                                            dn_scene_info *info, dn_error *error);

/* The same for `count` worlds, spread over the threads of `run` unless it has an allocator. World i takes the
 * next change_counts[i] of the changes. `infos` has an item for each, as the arrays of batch.h do. On failure
 * none is kept, and `refused` is the first world that could not be made. Those two may be NULL. */
DN_API dn_status dn_scene_file_create_worlds(dn_scene_file *file, const char *const *changes,
                                             const size_t *change_counts, size_t count, const dn_run_def *run,
                                             dn_world **worlds, dn_scene_info *infos, size_t *refused,
                                             dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
