/* Task files and prompts. Whatever task they give must be written and read back as itself. */
#include "colliders/prompt/prompt.h"
#include "colliders/task/compile.h"
#include "core/geometry/mesh_repair.h"
#include "formats/task/task_file.h"
#include "formats/text/names.h"
#include "target.h"

#include <string.h>

enum {
    MAX_APPLIED = 3 /* interactions */
};

static const char *text_of(dn_context *context, const dn_task *task)
{
    dn_writer out = dn_writer_in_memory(context);
    dn_put_task(&out, task);
    return dn_writer_text(&out);
}

static void read_back(dn_context *context, void *argument)
{
    dn_json_file *file = argument;
    dn_task task = dn_task_from_json(dn_json_load(context, file));
    fuzz_check(strcmp(text_of(context, &task), file->contents) == 0, "a task reads back as itself",
               file->contents);
}

static void check_round_trip(dn_context *context, const dn_task *task)
{
    dn_json_file file = dn_json_file_or_text("task.json", text_of(context, task));
    dn_error error = {0};
    fuzz_check(dn_run(NULL, read_back, &file, &error) == DN_OK, "a written task can be read", error.message);
    dn_json_unload(&file);
}

static dn_task read_task(dn_context *context, fuzz_case *input)
{
    input->json.path = input->path;
    return dn_task_from_json(dn_json_load(context, &input->json));
}

void fuzz_task(dn_context *context, fuzz_case *input)
{
    dn_task task = read_task(context, input);
    check_round_trip(context, &task);
}

static void read_partner(dn_context *context, fuzz_case *input, dn_task_shape *shape)
{
    if (shape->kind != DN_TASK_SHAPE_MESH)
        return;
    dn_task_shape_def stated = dn_task_shape_resolve(shape, 0);
    dn_read_def def = dn_read_def_for((dn_source_def){stated.units, stated.up});
    dn_error error;
    dn_mesh_file_destroy(input->mesh);
    fuzz_require(context, dn_mesh_file_read(shape->file, &def, NULL, &input->mesh, &error), &error);
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(input->mesh, &info);
    shape->mesh = dn_mesh_extended(context, info.mesh, &(dn_mesh_additions){0});
}

typedef struct drawing {
    dn_task task;
    dn_subject subject;
} drawing;

static void draw(dn_context *context, void *argument)
{
    drawing *self = argument;
    dn_task_compile(context, &self->task, &self->subject);
}

/* The task is also worked out on the drawer, which takes a thousand times as long as reading it. */
void fuzz_contract(dn_context *context, fuzz_case *input)
{
    dn_task task = read_task(context, input);
    if (task.interactions.count > MAX_APPLIED)
        return;
    for (int i = 0; i < task.interactions.count; i++) {
        read_partner(context, input, &task.interactions.items[i].shape);
        read_partner(context, input, &task.interactions.items[i].blocks);
    }
    dn_error error;
    /* The command adds the mesh's name. */
    if (dn_run(NULL, draw, &(drawing){task, *fuzz_subject(input->bench, 'd')}, &error) != DN_OK)
        dn_fail(context, error.status, "%sdrawer.obj: %s", input->bench->folder, error.message);
}

/* A line of tests/data/prompts: the mesh, the object's name, labels and the prompt, with tabs between. */
void fuzz_prompt(dn_context *context, fuzz_case *input)
{
    const char *line = dn_name_as_utf8(context, input->bytes.at), *name = line + strcspn(line, "\t");
    name += *name == '\t';
    const char *prompt = strrchr(line, '\t') ? strrchr(line, '\t') + 1 : line;
    dn_subject subject = *fuzz_subject(input->bench, line[0]);
    dn_plan plan = {0};
    dn_plan_from_prompt(context, &subject, prompt, dn_format(context, "%.*s", (int)strcspn(name, "\t"), name),
                        &plan);
    check_round_trip(context, &(dn_task){.interactions = plan.interactions, .notes = plan.notes});
}

void fuzz_prompt_seeds(fuzz_bench *bench, fuzz_inputs *seeds)
{
    const char *const sets[] = {"development", "fresh", "hard"};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        const char *path = dn_format(bench->context, FUZZ_ROOT "/tests/data/prompts/%s.tsv", sets[i]);
        char *text = dn_format(bench->context, "%s", fuzz_load(bench->context, path).at), *rest;
        for (char *line = strtok_r(text, "!\n", &rest); line; line = strtok_r(NULL, "!\n", &rest))
            if (line[0] != '#')
                DN_PUSH(bench->context, *seeds, (fuzz_bytes){line, strlen(line)});
    }
}
