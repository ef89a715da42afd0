/* The work on one scene file, as far as `run`, `envelope` and `calibrate` share it. */
#ifndef DN_JOBS_SCENE_JOB_H
#define DN_JOBS_SCENE_JOB_H

#include "formats/scene/file.h"
#include "jobs/job.h"

typedef struct dn_scene_job {
    dn_job job;
    dn_scene_file file;
    dn_texts sets;            /* each PATH=VALUE */
    dn_scene_change *changes; /* one a set */
} dn_scene_job;

/* Runs `body`, which is given `argument`, and closes the file. `json` may stand for the file. */
dn_status dn_scene_job_perform(dn_job_call call, const char *json, dn_scene_job *self,
                               void (*body)(dn_context *context, void *argument), void *argument);

/* Loads the file, and parses the changes. */
void dn_scene_job_load(dn_context *context, dn_scene_job *self, const char *const *changes, size_t count);

/* Reads the scene with the changes. It lives as long as the job. */
dn_scene dn_scene_job_read(dn_context *context, dn_scene_job *self);

/* Opens the output, over none of the files that the scene has named, and announces these files. */
void dn_scene_job_open_output(dn_context *context, dn_scene_job *self, const char *const *names,
                              size_t count);

/* Returns the names of the scene's grippers, or else of its cartons. */
dn_texts dn_scene_names(dn_context *context, const dn_world_def *world, dn_object_kind kind);

#endif
