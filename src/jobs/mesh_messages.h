/* The warnings and the failed checks of `collide` and `check`, in words. */
#ifndef DN_JOBS_MESH_MESSAGES_H
#define DN_JOBS_MESH_MESSAGES_H

#include "formats/task/report_file.h"
#include "jobs/job.h"

void dn_report_warn(dn_context *context, dn_report *report, const char *format, ...) DN_PRINTF(3);
void dn_warn_about_hulls(dn_context *context, dn_report *report, const dn_collide_def *def);

/* As in: grasp "handle". */
const char *dn_interaction_label(dn_context *context, const dn_interaction *interaction);

/* Adds the messages of the job's report. `def` is the decomposition's, with its zones. */
void dn_tell_of_collider(dn_context *context, dn_job *job, const dn_collide_def *def);

/* Says whether a sheet's one narrow opening was taken for a hidden face or for a vessel's mouth. */
void dn_tell_of_openings(dn_context *context, dn_report *report, const dn_space *space);

/* Returns "(x, y, z) mm" for a point in metres. */
const char *dn_place_text(dn_context *context, vec3 at);

#endif
