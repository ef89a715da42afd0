#include "cli/main/execute.h"

#include "cli/main/print_calibration.h"
#include "cli/main/print_collider.h"
#include "cli/main/print_parts.h"
#include "cli/main/print_run.h"
#include "cli/main/terminal.h"
#include "formats/text/json_out.h"
#include "formats/text/names.h"
#include "jobs/job.h"
#include "jobs/task_def.h"
#include "report/envelope_files.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct printing {
    const dn_job *job;
    const char *title, *folder;
} printing;

static void print_for_a_person(dn_context *context, void *argument)
{
    const printing *self = argument;
    const dn_job *job = self->job;
    const char *folder = self->folder ? dn_name_as_line(context, self->folder) : NULL;
    if (job->collider_report) {
        print_collider(context, job->collider_report, folder);
    } else if (job->parts) {
        print_parts(context, job->parts, folder);
    } else if (job->run) {
        print_run(context, job->run, self->title, folder);
    } else if (job->calibration) {
        print_calibration(context, job->calibration, self->title, folder);
    } else {
        dn_writer text = dn_writer_in_memory(context);
        dn_put_envelope_summary(&text, job->envelope);
        printf("%s: %s  wrote report.html, envelope.json, and its tables and plots, in %s\n", self->title,
               dn_writer_text(&text), folder);
    }
}

/* Fills `error` if it returns EXIT_BAD_INPUT. */
static exit_status execute_one(dn_context *context, const command *chosen, const invocation *call,
                               dn_texts other_inputs, dn_error *error)
{
    const common_options *common = &call->common;
    const char *title = dn_name_as_label(context, dn_path_stem(context, call->operands.items[0]));
    dn_run_def run = watched_run(common->quiet ? NULL : title, common->threads);
    dn_job *job;
    dn_status status = call_command(chosen, call, other_inputs, &run, &job, error);
    erase_progress();
    if (job && common->json)
        fputs(job->report, stdout);
    else if (job && !common->quiet)
        status = dn_run(NULL, print_for_a_person, &(printing){job, title, common->output}, error);
    for (int i = 0; job && i < job->messages.count; i++)
        if (job->messages.items[i].is_failure || !common->quiet)
            print_problem(job->messages.items[i].text);
    bool passed = job && job->passed;
    dn_job_destroy(job);
    if (status != DN_OK)
        print_failure(error);
    return status != DN_OK ? EXIT_BAD_INPUT : passed ? EXIT_DONE : EXIT_CHECK_FAILED;
}

static bool is_among(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(name, names[i]) == 0) /* some file systems ignore case */
            return true;
    return false;
}

/* Each mesh's stem. A repeated one gains a number that no other mesh's stem has. */
static const char **folder_names(dn_context *context, const char *const *paths, int count)
{
    const char **names = DN_NEW(context, const char *, count);
    for (int i = 0; i < count; i++) {
        const char *stem = dn_path_stem(context, paths[i]);
        names[i] = stem[strspn(stem, ".")] == '\0' ? "object" : stem;
    }
    for (int i = 1; i < count; i++) {
        if (!is_among(names[i], names, i))
            continue;
        const char *name = names[i];
        for (int number = 2; is_among(name, names, count); number++)
            name = dn_format(context, "%s_%d", names[i], number);
        names[i] = name;
    }
    return names;
}

static void print_failure_as_json(dn_context *context, const char *path, const char *message)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_json_out json = {.writer = &text};
    dn_json_open_file(&json, DN_REPORT_VERSION);
    dn_json_bool(&json, "passed", false);
    dn_json_string(&json, "error", message);
    dn_json_open(&json, "mesh", '{');
    dn_json_string(&json, "path", path);
    dn_json_close(&json, '}');
    dn_json_close(&json, '}');
    fputs(dn_writer_text(&text), stdout);
}

/* Each mesh gets a folder within the output, and fails alone. */
static exit_status collide_each(dn_context *context, const invocation *call)
{
    const char *folder = call->common.output, *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    const char **names = folder_names(context, call->operands.items, call->operands.count);
    dn_task_def task = *(dn_task_def *)call->def;
    dn_error error;
    dn_require(context, dn_task_def_load(&task, dn_run_of(context), &error), &error);
    exit_status worst = EXIT_DONE;
    for (int i = 0; i < call->operands.count && (i == 0 || !stop_signal()); i++) {
        if (call->common.json)
            fputs(i == 0 ? "[\n" : ",\n", stdout);
        invocation one = {{call->operands.items + i, 1, 0}, .def = &task, .common = call->common};
        one.common.output = dn_format(context, "%s%s%s", folder, separator, names[i]);
        task.name = names[i]; /* which differ even where the files' do not */
        exit_status status = execute_one(context, &collide_command, &one, call->operands, &error);
        if (status == EXIT_BAD_INPUT && call->common.json)
            print_failure_as_json(context, call->operands.items[i], error.message);
        worst = status > worst ? status : worst;
    }
    if (call->common.json)
        fputs("]\n", stdout);
    dn_release_kept((void *)task.json);
    return worst;
}

exit_status execute(dn_context *context, const command *chosen, const invocation *call)
{
    if (chosen->needs_output && !call->common.output)
        dn_fail(context, DN_INVALID_INPUT, "%s needs a folder to write in; add -o DIR",
                chosen->options->command);
    if (chosen == &collide_command && call->operands.count > 1)
        return collide_each(context, call);
    dn_error error;
    return execute_one(context, chosen, call, (dn_texts){0}, &error);
}
