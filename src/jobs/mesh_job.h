/* The work on one mesh, as far as `collide`, `check` and `parts` share it. */
#ifndef DN_JOBS_MESH_JOB_H
#define DN_JOBS_MESH_JOB_H

#include "formats/mesh/reader.h"
#include "formats/task/report_file.h"
#include "jobs/job.h"
#include "jobs/task_def.h"

typedef struct dn_mesh_job {
    const char *path;
    const dn_mesh_def *arrays; /* if not NULL, stands for the file */
    const dn_task_def *def;    /* the caller's, until it is started */

    /* What outlives a failure, for dn_mesh_job_perform to release. */
    dn_job job;
    dn_json_file task_file;
    dn_mesh_file *partner_file;

    double cpu_start, wall_start;
    dn_stated_task stated;
    dn_task *task;                       /* with what the prompt and the images mean */
    DN_LIST(dn_mesh_file_info) partners; /* as they were read, without their warnings */
    dn_subject subject;
    dn_compiled_task compiled;
    dn_collide_def settings; /* without the interactions */
    dn_report *report;
} dn_mesh_job;

/* Runs `body`, which is given `argument`, and releases the job's handles. */
dn_status dn_mesh_job_perform(dn_job_call call, dn_mesh_job *self,
                              void (*body)(dn_context *context, void *argument), void *argument);

/* Sets the job's `mesh_file`, from the path or from the arrays. */
void dn_job_open_mesh(dn_context *context, dn_job *job, const char *path, const dn_mesh_def *arrays,
                      dn_source_def source);

/* Finds out before the long work whether the open output can take the report and its page, and closes it. */
void dn_job_approve_reports(dn_context *context, dn_job *job, const char *report_name);

/* Reads the task and the mesh, and sizes the settings to it. */
void dn_mesh_job_start(dn_context *context, dn_mesh_job *self, const dn_option_set *options);

/* Reads the partner meshes, plans the prompt and the images, and compiles the task. */
void dn_mesh_job_compile(dn_context *context, dn_mesh_job *self);

/* Judges the job's collider. The default tolerance binds only if `enforces_default`. */
void dn_mesh_job_judge(dn_context *context, dn_mesh_job *self, bool enforces_default);

/* Completes the report and the messages, and adds the report and its page to any open output. */
void dn_mesh_job_finish(dn_context *context, dn_mesh_job *self);

#endif
