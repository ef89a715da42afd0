#include "target.h"

#include <dunnage/input.h>

#include "formats/text/names.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AWKWARD "tests/data/awkward/"

const fuzz_target fuzz_targets[] = {
    {"obj", "input.obj", fuzz_mesh, .seeds = AWKWARD "*.obj"},
    {"stl", "input.stl", fuzz_mesh, .seeds = AWKWARD "*.stl"},
    {"ply", "input.ply", fuzz_mesh, .seeds = AWKWARD "*.ply"},
    {"gltf", "input.glb", fuzz_mesh, .seeds = AWKWARD "*.gl*", .is_json = true},
    {"dae", "input.dae", fuzz_mesh, .seeds = ""},
    {"3mf", "input.3mf", fuzz_3mf, .seeds = "tests/data/*.3mf"},
    {"task", "input.json", fuzz_task, .seeds = "tests/data/tasks/*.json", .is_json = true},
    {"contract", "input.json", fuzz_contract, .seeds = "tests/data/fuzz/task/seed*", .is_json = true},
    {"prompt", NULL, fuzz_prompt, .seeds = "", .make_seeds = fuzz_prompt_seeds},
    {"scene", "input.json", fuzz_scene, .seeds = "examples/scenes/*.json", .is_json = true},
    {"state", NULL, fuzz_state, .seeds = "", .make_seeds = fuzz_state_seeds},
    {"inputs", NULL, fuzz_inputs_of_scene, .seeds = "", .make_seeds = fuzz_packed_input_seeds},
    {"lists", NULL, fuzz_lists, .seeds = "examples/scenes/*.json", .is_json = true},
    {"log", "input.csv", fuzz_log, .seeds = "examples/scenes/*.csv", .make_seeds = fuzz_trace_seeds},
    {"trajectory", "input.csv", fuzz_trajectory, .seeds = "examples/scenes/*.csv tests/data/fuzz/log/seed*"},
    {0}};

const fuzz_target *fuzz_find_target(const char *name)
{
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        if (strcmp(target->name, name) == 0)
            return target;
    return NULL;
}

fuzz_inputs fuzz_seeds(fuzz_bench *bench, const fuzz_target *target)
{
    dn_context *context = bench->context;
    fuzz_inputs seeds = {0};
    char *patterns = dn_format(context, "%s tests/data/fuzz/%s/seed*", target->seeds, target->name), *rest;
    for (char *pattern = strtok_r(patterns, " ", &rest); pattern; pattern = strtok_r(NULL, " ", &rest)) {
        glob_t found = {0};
        glob(dn_format(context, FUZZ_ROOT "/%s", pattern), 0, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            DN_PUSH(context, seeds, fuzz_load(context, found.gl_pathv[i]));
        globfree(&found);
    }
    if (target->make_seeds)
        target->make_seeds(bench, &seeds);
    return seeds;
}

void fuzz_check(bool holds, const char *promise, const char *evidence)
{
    if (holds)
        return;
    fprintf(stderr, "It is not true that %s:\n%s\n", promise, evidence);
    abort();
}

void fuzz_require(dn_context *context, dn_status status, const dn_error *error)
{
    if (status != DN_OK)
        dn_fail(context, status, "%s", error->message);
}

static void check_input(const char *value, const char *path, void *user)
{
    (void)user;
    fuzz_check(access(path, F_OK) == 0, "a listed input exists", value);
}

void fuzz_list_inputs(const char *path, dn_texts changes)
{
    dn_error error = {0};
    dn_list_inputs(path, changes.items, (size_t)changes.count, check_input, NULL, NULL, &error);
    fuzz_check(error.status == DN_OK, "inputs are listed", error.message);
}

dn_texts fuzz_flag_values(dn_context *context, const fuzz_case *input, const char *flag)
{
    dn_texts values = {0};
    size_t length = strlen(flag);
    for (int i = 0; i < input->flags.count; i++)
        if (strncmp(input->flags.items[i], flag, length) == 0 && input->flags.items[i][length] == ' ')
            DN_PUSH(context, values, input->flags.items[i] + length + 1);
    return values;
}

typedef struct trial {
    const fuzz_target *target;
    fuzz_case input;
    dn_error *error;
} trial;

static void read_input(dn_context *context, void *argument)
{
    trial *self = argument;
    fuzz_case *input = &self->input;
    char *at = DN_NEW(context, char, input->bytes.count + 1), *end = at + input->bytes.count;
    memcpy(at, input->bytes.at, input->bytes.count);
    for (char *next; self->target->file && strncmp(at, "--", 2) == 0 && (next = strchr(at, '\n'));) {
        DN_PUSH(context, input->flags, at);
        *next = '\0';
        at = next + 1;
    }
    input->bytes = (fuzz_bytes){at, (size_t)(end - at)};
    if (self->target->file) {
        input->path = dn_format(context, "%s%s", input->bench->folder, self->target->file);
        fuzz_save(input->path, input->bytes);
    }
    self->target->read(context, input);
}

static void check_refusal(dn_context *context, void *argument)
{
    const trial *self = argument;
    const char *message = self->error->message;
    fuzz_check(self->error->status != DN_INTERNAL_ERROR && self->error->status != DN_OUT_OF_MEMORY,
               "bad input is called so", message);
    fuzz_check(strcmp(dn_name_as_utf8(context, message), message) == 0, "a message is UTF-8", message);
    bool is_of_file = self->target->file && self->input.flags.count == 0;
    fuzz_check(!is_of_file || strstr(message, self->input.bench->folder), "a message names the file",
               message);
}

dn_status fuzz_try(fuzz_bench *bench, const fuzz_target *target, const void *bytes, size_t count,
                   dn_error *error)
{
    trial self = {target, {.bench = bench, .bytes = {bytes, count}}, error};
    dn_status status = dn_run(NULL, read_input, &self, error);
    dn_mesh_file_destroy(self.input.mesh);
    dn_json_unload(&self.input.json);
    dn_scene_file_close(&self.input.scene);
    dn_world_destroy(self.input.world);
    if (status != DN_OK)
        dn_run(NULL, check_refusal, &self, NULL);
    return status;
}
