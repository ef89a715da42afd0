/* The command's jobs, in process and with no terminal. In libdunnage-tools. */
#ifndef DUNNAGE_JOB_H
#define DUNNAGE_JOB_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_job dn_job;

typedef struct dn_job_def {
    size_t size;
    /* What follows "dunnage" on a command line: collide, check, parts, run, envelope or calibrate, then its
     * files and flags. A job takes one mesh. The dn_run_def stands for --threads. */
    const char *const *words;
    size_t word_count;
    const dn_mesh_def *mesh; /* if not NULL, stands for the mesh file, whose word then only names it */
    const char *task;        /* if not NULL, JSON that stands for the file of --task */
    const char *scene;       /* likewise for the scene file */
} dn_job_def;

/* The pointers live as long as the job. */
typedef struct dn_job_info {
    size_t size;
    bool passed;                 /* false where the command ends with status 1 */
    const char *report;          /* the JSON that --json prints */
    const char *messages;        /* warnings and failed checks, one a line */
    const dn_collider *collider; /* of collide and check, or NULL */
    const char *task;            /* of collide, the JSON of task.json; otherwise empty */
} dn_job_info;

DN_API void dn_job_def_init(dn_job_def *def, size_t size);

/* Writes what the command writes; collide with no -o writes nothing. It fails where the command ends with
 * status 2. */
DN_API dn_status dn_job_run(const dn_job_def *def, const dn_run_def *run, dn_job **job, dn_error *error);
DN_API void dn_job_get_info(const dn_job *job, dn_job_info *info);
DN_API void dn_job_destroy(dn_job *job);

#ifdef __cplusplus
}
#endif

#endif
