/* Converts each pressure of a log into a vacuum in Pa. */
#ifndef DN_FORMATS_LOG_PRESSURE_H
#define DN_FORMATS_LOG_PRESSURE_H

#include "formats/log/columns.h"

void dn_log_extract_pressures(dn_log_columns *log, const char *atmosphere);

#endif
