/* Scene files, read into the defs of a world. docs/scenes.md has the format. */
#ifndef DN_FORMATS_SCENE_FILE_H
#define DN_FORMATS_SCENE_FILE_H

#include <dunnage/world.h>

#include "core/base/text.h"
#include "formats/text/json_in.h"

enum {
    DN_SCENE_VERSION = 1,
    DN_MAX_SCENE_STEPS = 10000000
};

/* A loaded file, from which many scenes can be read. It holds what a context cannot, so it must live outside
 * dn_run and be given to dn_scene_file_close after it. */
typedef struct dn_scene_file {
    dn_json_file json;
    const dn_run_def *run;        /* for reading hulls and meshes; may be NULL */
    struct dn_scene_hulls *hulls; /* all that its scenes have named so far */
    struct dn_scene_mesh *meshes; /* likewise */
    struct dn_scene_recording *recordings;
    struct dn_scene_note *notes;
} dn_scene_file;

/* One value that takes the place of the file's. */
typedef struct dn_scene_change {
    const char *path; /* as in box.contents.mass or tool.position[2] */
    const char *text; /* JSON, or a bare word such as 2mm; NULL to use `number` */
    double number;
} dn_scene_change;

typedef struct dn_scene {
    double duration;    /* s */
    size_t steps;       /* the fewest that last as long */
    dn_world_def world; /* points into the context, and to the file's hulls */
} dn_scene;

typedef struct dn_scene_world {
    dn_world *world;
    double step; /* s */
    size_t steps;
} dn_scene_world;

/* The top-level keys besides those of dn_world_table. */
dn_table dn_scene_table(void);

/* The keys of a trajectory besides those of dn_trajectory_table. */
dn_table dn_scene_trajectory_table(void);

void dn_scene_file_load(dn_context *context, dn_scene_file *file);
void dn_scene_file_close(dn_scene_file *file);

/* From reading its scenes so far, and the meshes and trajectories that they name. */
dn_texts dn_scene_file_warnings(dn_context *context, const dn_scene_file *file);

/* The paths of the file and of those meshes and trajectories, which no output may replace. */
dn_texts dn_scene_file_inputs(dn_context *context, const dn_scene_file *file);

/* The hulls, meshes and trajectories that it has read, as bytes, which then stand for those files. */
void dn_scene_file_pack(dn_writer *out, const dn_scene_file *file);
void dn_scene_file_unpack(dn_context *context, dn_scene_file *file, const char *bytes, size_t size);

/* Splits PATH=VALUE. Only the file can tell where the path ends, since a name may hold an equals sign. */
dn_scene_change dn_scene_parse_change(dn_context *context, const dn_scene_file *file, const char *text);

typedef void dn_scene_use(dn_context *context, const dn_scene *scene, void *argument);

/* Reads the scene with the changes, in order, and gives it to `use`, in a frame that ends when that returns.
 * Threads may read at once if an earlier reading has named the same hulls, meshes and trajectories. */
dn_status dn_scene_read(dn_scene_file *file, const dn_scene_change *changes, int count, dn_scene_use *use,
                        void *argument, dn_error *error);

/* The same, with the frame's allocator and cancellation from `run`, which threads may not share. */
dn_status dn_scene_read_as(const dn_run_def *run, dn_scene_file *file, const dn_scene_change *changes,
                           int count, dn_scene_use *use, void *argument, dn_error *error);

/* The same, to create the scene's world, which the caller destroys. */
dn_status dn_scene_create_world(dn_scene_file *file, const dn_scene_change *changes, int count,
                                dn_scene_world *result, dn_error *error);

#endif
