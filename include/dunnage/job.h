/* The result of a job: of dn_task_collide, dn_task_check, dn_parts_find, dn_scene_run, dn_envelope_find or
 * dn_calibrate, which are what the commands call. In libdunnage-tools.
 *
 * Each takes a path and, optionally, the same input from memory. The path then only names it, and a scene's
 * own paths start from its folder. Each has getters in its own header, which return false past the last item
 * or for another kind of job. A message names an option by its flag. */
#ifndef DUNNAGE_JOB_H
#define DUNNAGE_JOB_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It holds the job's working memory, so destroy it once it is read. */
typedef struct dn_job dn_job;

/* Where a job's files go. With a NULL `output` argument, it makes no file and no page. */
typedef struct dn_output_def {
    size_t size;
    const char *folder;        /* created if need be; NULL keeps the files in the job */
    bool force;                /* also replace files that were edited, or that the command did not write */
    const char *const *inputs; /* paths that must survive, besides the job's own inputs */
    size_t input_count;
} dn_output_def;

/* The pointers live as long as the job. */
typedef struct dn_job_info {
    size_t size;
    bool passed;                 /* false where the command ends with status 1 */
    const char *report;          /* the JSON that --json prints */
    const char *messages;        /* warnings and failed checks, one a line */
    const dn_collider *collider; /* of collide and check, or NULL */
    const char *task;            /* of collide, the JSON of task.json; otherwise empty */
} dn_job_info;

/* A file that was kept in the job. The pointers live as long as the job. */
typedef struct dn_file_info {
    size_t size;
    const char *name;  /* as in "report.html" or "hulls/hull_000.obj" */
    const void *bytes; /* followed by a zero, so that text is a string */
    size_t byte_count;
} dn_file_info;

DN_API void dn_output_def_init(dn_output_def *def, size_t size);

DN_API void dn_job_get_info(const dn_job *job, dn_job_info *info);
DN_API bool dn_job_get_file(const dn_job *job, size_t index, dn_file_info *info);
DN_API void dn_job_destroy(dn_job *job);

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

DN_API void dn_job_def_init(dn_job_def *def, size_t size);

/* Runs a command line in process. It writes what the command writes, and with no -o nothing. It fails where
 * the command ends with status 2. */
DN_API dn_status dn_job_run(const dn_job_def *def, const dn_run_def *run, dn_job **job, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
