/* Reads the valve's state, and whether and when the grasp was lost. */
#ifndef DN_FORMATS_LOG_OUTCOME_H
#define DN_FORMATS_LOG_OUTCOME_H

#include "formats/log/times.h"

void dn_log_extract_outcome(const dn_log_columns *log, dn_log_clock clock, dn_log *result);

#endif
