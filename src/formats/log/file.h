/* Reads measurement logs from CSV and similar tables. docs/files.md has the formats. */
#ifndef DN_FORMATS_LOG_FILE_H
#define DN_FORMATS_LOG_FILE_H

#include "core/base/text.h"
#include "study/calibrate/log.h"

/* Hints supply what a log does not state. */
typedef struct dn_log_hints {
    const char *gripper,
        *carton;            /* their names in the scene, which a trace's columns start with; may be NULL */
    dn_texts columns;       /* each as --column takes it */
    const char *sensor;     /* as --sensor takes it, or NULL */
    const char *atmosphere; /* as --atmosphere takes it, or NULL */
} dn_log_hints;

/* Adds to `notes` what it had to assume and what it left out, each naming the file. */
dn_log dn_log_read(dn_context *context, const char *path, const dn_log_hints *hints, dn_texts *notes);

#endif
