/* Gathers the columns of the tool's pose and the carton's into samples. */
#ifndef DN_FORMATS_LOG_POSES_H
#define DN_FORMATS_LOG_POSES_H

#include "formats/log/columns.h"

void dn_log_extract_poses(dn_log_columns *log, dn_log *result);

#endif
