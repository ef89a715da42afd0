/* dn_job_run: a command line in process. */
#include <dunnage/task.h>

#include "cli/flags.h"
#include "core/base/sized.h"
#include "formats/text/names.h"

enum {
    MAX_WORDS = 1000000
};

typedef struct job_call {
    dn_job_def def;
    const dn_run_def *run;
    dn_job **job;
} job_call;

void dn_job_def_init(dn_job_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_job_def){.size = sizeof *def});
}

static const command *find_command(dn_context *context, const char *name)
{
    for (const command *const *known = job_commands; *known; known++)
        if (strcmp(name, (*known)->options->command) == 0)
            return *known;
    dn_fail(context, DN_INVALID_INPUT,
            "there is no job \"%.60s\"; give collide, check, parts, run, envelope or calibrate",
            dn_name_as_label(context, name));
}

static void add_memory(dn_context *context, const dn_job_def *def, const command *chosen, invocation *call)
{
    dn_task_def *task = chosen->options->takes_task_setting ? call->def : NULL;
    bool takes_mesh = task || chosen == &parts_command;
    if (def->mesh && !takes_mesh)
        dn_fail(context, DN_INVALID_INPUT, "%s takes no mesh; leave it NULL", def->words[0]);
    if (def->scene && takes_mesh)
        dn_fail(context, DN_INVALID_INPUT, "%s takes no scene; leave it NULL", def->words[0]);
    if (def->task && !(task && task->file))
        dn_fail(context, DN_INVALID_INPUT, "the task has no name; add --task and a name to the words");
    call->mesh = def->mesh;
    call->scene = def->scene;
    if (task)
        task->json = def->task;
}

static void run_words(dn_context *context, void *argument)
{
    job_call *self = argument;
    const dn_job_def *def = &self->def;
    if (!def->words || def->word_count == 0 || def->word_count > MAX_WORDS)
        dn_fail(context, DN_INVALID_INPUT, "a job needs from 1 to %d words", MAX_WORDS);
    for (size_t i = 0; i < def->word_count; i++)
        if (!def->words[i])
            dn_fail(context, DN_INVALID_INPUT, "words[%zu] is NULL; give text", i);
    const command *chosen = find_command(context, def->words[0]);
    invocation call = parse_arguments(context, chosen, (int)def->word_count - 1, def->words + 1);
    if (call.common.help)
        dn_fail(context, DN_INVALID_INPUT, "a job has no --help; ask the command");
    if (chosen == &collide_command && call.operands.count > 1)
        dn_fail(context, DN_INVALID_INPUT, "a job takes one mesh; run one for each");
    add_memory(context, def, chosen, &call);
    dn_error error;
    dn_require(context, call_command(chosen, &call, (dn_texts){0}, self->run, self->job, &error), &error);
}

dn_status dn_job_run(const dn_job_def *def, const dn_run_def *run, dn_job **job, dn_error *error)
{
    if (job)
        *job = NULL;
    if (!def || !job)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_job_run needs `def` and `job`; one is NULL");
    job_call call = {.def.size = sizeof call.def, .run = run, .job = job};
    dn_sized_copy(&call.def, def);
    return dn_run(run, run_words, &call, error);
}
