/* Turns a caller's dn_task_def into the task that it states, and lists the options that fill one. */
#ifndef DN_JOBS_TASK_DEF_H
#define DN_JOBS_TASK_DEF_H

#include "colliders/task/task.h"
#include "formats/text/json_in.h"
#include "jobs/option.h"

extern const dn_option_set dn_collide_options, dn_check_options;

typedef struct dn_stated_task {
    dn_task task;      /* without what the prompt and the images mean */
    dn_task file_task; /* the file's alone */
} dn_stated_task;

/* The caller unloads `file`. */
dn_stated_task dn_task_from_def(dn_context *context, const dn_task_def *def, dn_json_file *file);

/* Reads the def's file into its `json`, so that several jobs can share one that comes from a pipe. The caller
 * gives that to dn_release_kept. */
dn_status dn_task_def_load(dn_task_def *def, const dn_run_def *run, dn_error *error);

#endif
