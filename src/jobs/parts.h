/* dn_parts_find, and its options. */
#ifndef DN_JOBS_PARTS_H
#define DN_JOBS_PARTS_H

#include "jobs/option.h"

extern const dn_option_set dn_parts_options;

#endif
