/* Recognises a command's earlier files that the record does not list: by their seals or, in a folder as 0.1.0
 * left it, by the mark near their start. There, a file that is newer than the last of its set counts as
 * edited. */
#ifndef DN_FORMATS_OUTPUT_MARKS_H
#define DN_FORMATS_OUTPUT_MARKS_H

#include "formats/output/seal.h"

#include <time.h>

/* The mark of an OBJ or SVG file starts with its name. */
#define DN_OBJ_MARK_FORMAT "# %s, "
#define DN_SVG_MARK_FORMAT "<!-- %s, "

/* Adds the files that have fixed names to the record. Returns when the set was finished, if 0.1.0 wrote it,
 * or else 0. */
time_t dn_record_marked_set(dn_context *context, dn_record *record, const char *command);

/* Adds a file whose mark holds its own name, so that a copy under another is left out. */
void dn_record_marked_file(dn_context *context, dn_record *record, const char *command, time_t finished,
                           const char *name);

/* Returns whether it is an unedited file of the command, whatever the record says. */
bool dn_is_verifiably_unedited(dn_context *context, dn_record *record, const char *command, const char *name);

#endif
