/* One target a reader. main.c gives them to libFuzzer, and tests/c/test_fuzz.c replays what that found. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "colliders/task/subject.h"
#include "formats/mesh/reader.h"
#include "formats/scene/file.h"

enum {
    FUZZ_MESHES = 4,
    FUZZ_WORLDS = 5
};

typedef struct fuzz_bytes {
    const char *at; /* followed by a zero */
    size_t count;
} fuzz_bytes;

typedef DN_LIST(fuzz_bytes) fuzz_inputs;

/* What lasts from one input to the next. The meshes and worlds are made when they are first asked for. */
typedef struct fuzz_bench {
    dn_context *context;
    const char *folder; /* of scratch files, with a slash at its end */
    dn_subject subjects[FUZZ_MESHES];
    dn_world *worlds[FUZZ_WORLDS];
    fuzz_bytes states[FUZZ_WORLDS];
} fuzz_bench;

/* One input. It may start with lines such as "--set step=1", which stand for the command's flags. */
typedef struct fuzz_case {
    fuzz_bench *bench;
    dn_texts flags;
    fuzz_bytes bytes; /* after the flags */
    const char *path; /* of a scratch file with those bytes */

    /* Released afterwards. */
    dn_mesh_file *mesh;
    dn_json_file json;
    dn_scene_file scene;
    dn_world *world;
} fuzz_case;

typedef struct fuzz_target {
    const char *name;
    const char *file; /* what its input is saved as, or NULL */
    void (*read)(dn_context *context, fuzz_case *input);
    const char *seeds; /* patterns of paths from the repository's root, with spaces between */
    void (*make_seeds)(fuzz_bench *bench, fuzz_inputs *seeds); /* may be NULL */
    bool is_json;
} fuzz_target;

/* target.c. The list ends with a target that has no name. */
extern const fuzz_target fuzz_targets[];
const fuzz_target *fuzz_find_target(const char *name);
fuzz_inputs fuzz_seeds(fuzz_bench *bench, const fuzz_target *target);

/* Aborts if the input is refused with anything but a message in UTF-8 that names a file. */
dn_status fuzz_try(fuzz_bench *bench, const fuzz_target *target, const void *bytes, size_t count,
                   dn_error *error);

void fuzz_check(bool holds, const char *promise, const char *evidence);
void fuzz_require(dn_context *context, dn_status status, const dn_error *error);
dn_texts fuzz_flag_values(dn_context *context, const fuzz_case *input, const char *flag);

/* Listing a file's inputs never fails for what is in it. */
void fuzz_list_inputs(const char *path, dn_texts changes);

/* bench.c */
fuzz_bench fuzz_bench_open(dn_context *context);
void fuzz_bench_close(fuzz_bench *bench);
fuzz_bytes fuzz_load(dn_context *context, const char *path);
void fuzz_save(const char *path, fuzz_bytes bytes);

/* The drawer, the mug, the plate and the whisk, by the first letter. Any other gives the drawer. */
dn_subject *fuzz_subject(fuzz_bench *bench, char letter);

/* A world of tests/data/fuzz/scene that has run for a while. `bench->states` has it as it was then. */
dn_world *fuzz_world(fuzz_bench *bench, int index);

/* The targets. */
void fuzz_mesh(dn_context *context, fuzz_case *input);
void fuzz_3mf(dn_context *context, fuzz_case *input);
void fuzz_task(dn_context *context, fuzz_case *input);
void fuzz_contract(dn_context *context, fuzz_case *input);
void fuzz_prompt(dn_context *context, fuzz_case *input);
void fuzz_scene(dn_context *context, fuzz_case *input);
void fuzz_state(dn_context *context, fuzz_case *input);
void fuzz_inputs_of_scene(dn_context *context, fuzz_case *input);
void fuzz_lists(dn_context *context, fuzz_case *input);
void fuzz_log(dn_context *context, fuzz_case *input);
void fuzz_trajectory(dn_context *context, fuzz_case *input);
void fuzz_prompt_seeds(fuzz_bench *bench, fuzz_inputs *seeds);
void fuzz_state_seeds(fuzz_bench *bench, fuzz_inputs *seeds);
void fuzz_packed_input_seeds(fuzz_bench *bench, fuzz_inputs *seeds);
void fuzz_trace_seeds(fuzz_bench *bench, fuzz_inputs *seeds);

#endif
