/* dn_scene_run, and its options. */
#ifndef DN_JOBS_RUN_H
#define DN_JOBS_RUN_H

#include "jobs/option.h"

extern const dn_option_set dn_run_options;

#endif
