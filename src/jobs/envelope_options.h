/* The options of `envelope`, with its wrenches, axes and paths as people type them. */
#ifndef DN_JOBS_ENVELOPE_OPTIONS_H
#define DN_JOBS_ENVELOPE_OPTIONS_H

#include "jobs/option.h"

extern const dn_option_set dn_envelope_options;

#endif
