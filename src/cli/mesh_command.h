/* The work on one mesh, as far as `collide` and `check` share it. A job fails alone. */
#ifndef DN_CLI_MESH_COMMAND_H
#define DN_CLI_MESH_COMMAND_H

#include "cli/console.h"
#include "formats/mesh/reader.h"
#include "formats/task/report_file.h"

typedef struct mesh_job {
    const invocation *call;
    const char *mesh_path;
    console *screen;        /* the call's; set by run_job */
    bool is_one_of_several; /* then its JSON is an element of a list, even if it fails */

    /* What outlives a failure, for run_job to release. */
    dn_output output;
    dn_mesh_file *file, *partner_file;
    dn_collider *collider;

    dn_run_def run;
    double cpu_start, wall_start;
    dn_task task;
    dn_subject subject;
    dn_compiled_task compiled;
    dn_collide_def def; /* without the interactions */
    dn_report report;
    bool passed;
} mesh_job;

/* `body` is given the job. Prints any error. */
exit_status run_job(dn_context *context, mesh_job *job, void (*body)(dn_context *context, void *job));

/* Passes on the failure of a public call. */
void require(dn_context *context, dn_status status, const dn_error *error);

/* Sets `file`, from the mesh's path or from the call's arrays. */
void open_job_mesh(dn_context *context, mesh_job *job, dn_source_def source);

/* Reads the mesh, and sizes the settings to it. */
void read_job_mesh(dn_context *context, mesh_job *job);

/* Judges the collider, and completes the report. The default tolerance binds only if `enforces_default`. */
void conclude_job(dn_context *context, mesh_job *job, bool enforces_default);

void add_warning(dn_context *context, dn_report *report, const char *format, ...) DN_PRINTF(3);
void stop_clocks(mesh_job *job);

/* Finds out before the long work whether the open output can take the report and its page, and closes it. */
void approve_output(dn_context *context, mesh_job *job, const char *report_name);

/* Adds report.html and report.json to the open output, and commits it. */
void write_reports(dn_context *context, mesh_job *job);

/* Refuses a mesh with no unit that would be absurdly large in metres. */
void require_unit(dn_context *context, const dn_mesh_file *file, const char *path, const char *option);

#endif
