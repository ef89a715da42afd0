/* What every job shares: the frame that it runs in, its output, its messages and its results. */
#ifndef DN_JOBS_JOB_H
#define DN_JOBS_JOB_H

#include <dunnage/job.h>
#include <dunnage/mesh_file.h>

#include "core/base/heap.h"
#include "formats/output/output.h"

typedef struct dn_job_message {
    const char *text; /* one printable line */
    bool is_failure;  /* so it is shown even with --quiet */
} dn_job_message;

struct dn_job {
    dn_heap memory;      /* all that the work allocated, once it has succeeded */
    const char *subject; /* if not NULL, goes first in a failure's message */
    bool has_output;
    dn_output output;
    dn_writer *const *files; /* those that were kept in memory */
    size_t file_count;

    bool passed;
    const char *report, *task;
    DN_LIST(dn_job_message) messages;
    const char *message_lines;
    dn_mesh_file *mesh_file;
    dn_collider *collider;
    DN_LIST(const dn_collider *) partners;

    /* One of these is set. They may point into the caller's defs, which no getter follows. */
    const struct dn_report *collider_report;
    const struct dn_part_listing *parts;
    const struct dn_run_result *run;
    const struct dn_envelope_map *envelope;
    const struct dn_calibration *calibration;
};

/* What each public call is given. */
typedef struct dn_job_call {
    const char *command;
    const char *path;
    const dn_output_def *output;
    const dn_run_def *run;
    dn_job **job;
    dn_error *error;
} dn_job_call;

/* Runs `body`, which fills `work`, a zeroed job. On success the caller's job takes all of that over. */
dn_status dn_job_perform(dn_job_call call, dn_job *work, void (*body)(dn_context *context, void *argument),
                         void *argument);

/* Returns a copy of a list of the caller's. `name` is for the message if it holds NULL. */
dn_texts dn_adopt_texts(dn_context *context, const char *const *items, size_t count, const char *name);

/* Names files that the output must not replace. */
void dn_job_protect(dn_context *context, dn_job *job, const char *const *paths, int count);

/* Adds a message. `subject`, if not NULL, goes first unless the message starts with it. */
void dn_job_tell(dn_context *context, dn_job *job, bool is_failure, const char *subject, const char *format,
                 ...) DN_PRINTF(5);

#endif
