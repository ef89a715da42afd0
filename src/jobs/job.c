#include "jobs/job.h"

#include "core/base/parameter.h"
#include "core/base/sized.h"
#include "formats/text/names.h"

typedef struct performing {
    dn_job_call call;
    dn_job *work;
    void (*body)(dn_context *context, void *argument);
    void *argument;
} performing;

void dn_output_def_init(dn_output_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_output_def){.size = sizeof *def});
}

dn_texts dn_adopt_texts(dn_context *context, const char *const *items, size_t count, const char *name)
{
    dn_texts texts = {0};
    for (size_t i = 0; i < count; i++) {
        if (!items || !items[i])
            dn_fail(context, DN_INVALID_INPUT, "%s[%zu] is NULL; give text", name, i);
        DN_PUSH(context, texts, items[i]);
    }
    return texts;
}

void dn_job_protect(dn_context *context, dn_job *job, const char *const *paths, int count)
{
    dn_output *output = &job->output;
    const char **inputs = DN_NEW(context, const char *, output->input_count + count);
    for (int i = 0; i < output->input_count + count; i++)
        inputs[i] = i < count ? paths[i] : output->inputs[i - count];
    output->inputs = inputs;
    output->input_count += count;
}

static bool needs_subject(const char *subject, const char *message)
{
    return subject && strncmp(message, subject, strlen(subject)) != 0;
}

void dn_job_tell(dn_context *context, dn_job *job, bool is_failure, const char *subject, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = dn_format_list(context, format, arguments);
    va_end(arguments);
    if (needs_subject(subject, text))
        text = dn_format(context, "%s: %s", subject, text);
    dn_job_message message = {dn_name_as_line(context, text), is_failure};
    DN_PUSH(context, job->messages, message);
}

static void set_up_output(dn_context *context, dn_job *job, const dn_job_call *call)
{
    dn_output_def def = {.size = sizeof def};
    dn_adopt_def(context, &def, call->output, "the output's ", "output");
    if (def.folder && !*def.folder)
        dn_fail(context, DN_INVALID_INPUT, "the output folder has no name; give one");
    dn_texts inputs = dn_adopt_texts(context, def.inputs, def.input_count, "inputs");
    job->has_output = true;
    job->output = (dn_output){def.folder, call->command, inputs.items, inputs.count, .force = def.force};
}

static void perform(dn_context *context, void *argument)
{
    const performing *self = argument;
    dn_job *work = self->work;
    if (self->call.output)
        set_up_output(context, work, &self->call);
    self->body(context, self->argument);
    dn_writer lines = dn_writer_in_memory(context);
    for (int i = 0; i < work->messages.count; i++)
        dn_put_format(&lines, "%s\n", work->messages.items[i].text);
    work->message_lines = dn_writer_text(&lines);
    dn_job *job = DN_NEW(context, dn_job, 1);
    /* Last, so that a job which fails has changed no file. */
    if (work->has_output)
        dn_output_commit(context, &work->output);
    work->files = work->output.in_memory.items;
    work->file_count = (size_t)work->output.in_memory.count;
    dn_output_close(&work->output);
    dn_keep(context, job);
    dn_keep_all(context, &work->memory);
    *job = *work;
    *self->call.job = job;
}

static void release(dn_job *job)
{
    dn_collider_destroy(job->collider);
    dn_mesh_file_destroy(job->mesh_file);
    dn_heap_clear(&job->memory);
}

dn_status dn_job_perform(dn_job_call call, dn_job *work, void (*body)(dn_context *context, void *argument),
                         void *argument)
{
    if (call.job)
        *call.job = NULL;
    if (!call.path || !call.job)
        return dn_error_set(call.error, DN_INVALID_INPUT, "%s needs `path` and `job`; one is NULL",
                            call.command);
    dn_heap_init(&work->memory, NULL);
    dn_error cause;
    dn_status status = dn_run(call.run, perform, &(performing){call, work, body, argument}, &cause);
    if (status == DN_OK)
        return DN_OK;
    dn_output_close(&work->output);
    release(work);
    if (needs_subject(work->subject, cause.message))
        return dn_error_set(call.error, status, "%.400s: %s", work->subject, cause.message);
    return dn_error_set(call.error, status, "%s", cause.message);
}

void dn_job_get_info(const dn_job *job, dn_job_info *info)
{
    dn_job_info own = {.size = sizeof own, .report = "", .messages = "", .task = ""};
    if (job)
        own = (dn_job_info){sizeof own,         job->passed,   job->report,
                            job->message_lines, job->collider, job->task ? job->task : ""};
    dn_sized_copy(info, &own);
}

bool dn_job_get_file(const dn_job *job, size_t index, dn_file_info *info)
{
    if (!job || index >= job->file_count)
        return false;
    const dn_writer *file = job->files[index];
    dn_sized_copy(info, &(dn_file_info){sizeof *info, file->path, file->text, file->length});
    return true;
}

void dn_job_destroy(dn_job *job)
{
    if (job)
        release(job);
    dn_release_kept(job);
}
