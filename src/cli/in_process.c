/* dn_job_run: a command whose console is memory. */
#include <dunnage/job.h>

#include "cli/calibrate.h"
#include "cli/check.h"
#include "cli/collide.h"
#include "cli/console.h"
#include "cli/envelope.h"
#include "cli/flags.h"
#include "cli/parts.h"
#include "cli/run.h"
#include "core/base/sized.h"
#include "formats/text/names.h"

#include <stdlib.h>

enum {
    MAX_WORDS = 1000000
};

struct dn_job {
    char *report, *messages; /* from open_memstream */
    char *task;              /* a kept block */
    size_t report_size, messages_size;
    dn_collider *collider;
    bool passed;
};

typedef struct job_call {
    dn_job_def def;
    console screen;
    dn_json_file task_file;
    exit_status status;
} job_call;

void dn_job_def_init(dn_job_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_job_def){.size = sizeof *def});
}

static const command *find_command(dn_context *context, const char *name)
{
    static const command *const commands[] = {&collide_command, &check_command,    &parts_command,
                                              &run_command,     &envelope_command, &calibrate_command};
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    dn_fail(context, DN_INVALID_INPUT,
            "there is no job \"%.60s\"; give collide, check, parts, run, envelope or calibrate",
            dn_name_as_label(context, name));
}

static void refuse_what_is_unused(dn_context *context, const dn_job_def *def, const command *chosen,
                                  const invocation *call)
{
    if (call->common.help)
        dn_fail(context, DN_INVALID_INPUT, "a job has no --help; ask the command");
    if (chosen == &collide_command && call->operands.count > 1)
        dn_fail(context, DN_INVALID_INPUT, "a job takes one mesh; run one for each");
    if (def->mesh && !chosen->takes_task && chosen != &parts_command)
        dn_fail(context, DN_INVALID_INPUT, "%s takes no mesh; leave it NULL", chosen->name);
    if (def->scene && !chosen->takes_sets)
        dn_fail(context, DN_INVALID_INPUT, "%s takes no scene; leave it NULL", chosen->name);
    if (def->task && !call->task_path)
        dn_fail(context, DN_INVALID_INPUT, "the task has no name; add --task and a name to the words");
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
    self->task_file = dn_json_file_or_text(NULL, def->task);
    invocation call =
        parse_arguments(context, chosen, (int)def->word_count - 1, def->words + 1, &self->task_file);
    refuse_what_is_unused(context, def, chosen, &call);
    call.mesh = def->mesh;
    call.scene = def->scene;
    call.common = (common_options){.threads = self->screen.run.threads,
                                   .force = call.common.force,
                                   .json = true,
                                   .screen = &self->screen};
    self->status = chosen->run(context, &call);
}

/* Returns whether all that was written is in memory. */
static bool close_stream(FILE *stream)
{
    bool is_whole = stream && !ferror(stream);
    return stream && fclose(stream) == 0 && is_whole;
}

dn_status dn_job_run(const dn_job_def *def, const dn_run_def *run, dn_job **job, dn_error *error)
{
    if (job)
        *job = NULL;
    if (!def || !job)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_job_run needs `def` and `job`; one is NULL");
    dn_job *result = calloc(1, sizeof *result);
    if (!result)
        return dn_error_set(error, DN_OUT_OF_MEMORY, "out of memory");
    job_call call = {.def.size = sizeof call.def,
                     .screen = {.out = open_memstream(&result->report, &result->report_size),
                                .err = open_memstream(&result->messages, &result->messages_size),
                                .prefix = "",
                                .collider = &result->collider,
                                .task = &result->task}};
    dn_sized_copy(&call.def, def);
    dn_run_def_init(&call.screen.run, sizeof call.screen.run);
    dn_sized_copy(&call.screen.run, run);

    dn_error *failure = &call.screen.failure;
    if (call.screen.out && call.screen.err)
        dn_run(&call.screen.run, run_words, &call, failure);
    dn_json_unload(&call.task_file);
    bool has_report = close_stream(call.screen.out), has_messages = close_stream(call.screen.err);
    if (failure->status == DN_OK && !(has_report && has_messages))
        dn_error_set(failure, DN_OUT_OF_MEMORY, "out of memory");
    if (failure->status != DN_OK) {
        dn_job_destroy(result);
        return dn_error_set(error, failure->status, "%s", failure->message);
    }
    result->passed = call.status == EXIT_DONE;
    *job = result;
    return DN_OK;
}

void dn_job_get_info(const dn_job *job, dn_job_info *info)
{
    dn_job_info own = {.size = sizeof own, .report = "", .messages = "", .task = ""};
    if (job)
        own = (dn_job_info){sizeof own,    job->passed,   job->report,
                            job->messages, job->collider, job->task ? job->task : ""};
    dn_sized_copy(info, &own);
}

void dn_job_destroy(dn_job *job)
{
    if (!job)
        return;
    dn_collider_destroy(job->collider);
    dn_release_kept(job->task);
    free(job->report);
    free(job->messages);
    free(job);
}
