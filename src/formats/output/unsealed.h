/* Finds edits in the files of a collider that 0.1.0 wrote, which have no checksums. */
#ifndef DN_FORMATS_OUTPUT_UNSEALED_H
#define DN_FORMATS_OUTPUT_UNSEALED_H

#include "formats/output/record.h"

/* Returns whether it has a line that 0.1.0 never wrote, or disagrees with report.json or hulls.obj. */
bool dn_shows_an_edit(dn_context *context, const dn_record *record, const char *name);

#endif
