/* Knows a command's earlier files in a folder with no record of them, as 0.1.0 left it, by the mark near
 * their start. A file that is newer than the last of its set counts as edited. */
#ifndef DN_IO_OUTPUT_MARKS_H
#define DN_IO_OUTPUT_MARKS_H

#include "io/output_record.h"

#include <time.h>

#define DN_MARK "written by Dunnage"
#define DN_OBJ_MARK_FORMAT "# %s, " DN_MARK
#define DN_SVG_MARK_FORMAT "<!-- %s, " DN_MARK " -->\n"

/* Adds those that have fixed names to the record. Returns when the set was finished; 0 if there is none. */
time_t dn_record_marked_set(dn_context *context, dn_record *record, const char *command);

/* Adds a file whose mark holds its own name, so that a copy under another is left out. */
void dn_record_marked_file(dn_context *context, dn_record *record, const char *command, time_t finished,
                           const char *name);

#endif
