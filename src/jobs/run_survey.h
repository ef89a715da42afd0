/* Looks a run over before it starts: its spreads, its limits, its objects and what to warn of. */
#ifndef DN_JOBS_RUN_SURVEY_H
#define DN_JOBS_RUN_SURVEY_H

#include "jobs/run_worlds.h"

void dn_run_survey(dn_context *context, dn_run_job *self);

/* Returns the rows of trajectory.csv. The last is at or after the end of the run. */
double dn_run_trajectory_rows(const dn_run_job *self, double duration);

#endif
