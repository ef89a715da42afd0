/* Finds the grasp margin of each world whose grippers follow trajectories, and its fastest speed. */
#ifndef DN_JOBS_RUN_MARGIN_H
#define DN_JOBS_RUN_MARGIN_H

#include "jobs/run_worlds.h"

void dn_run_find_margins(dn_context *context, dn_run_job *self);

#endif
