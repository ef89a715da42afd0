/* The manifest of an output folder. It records the command and the checksum of each file written there. */
#ifndef DN_FORMATS_OUTPUT_RECORD_H
#define DN_FORMATS_OUTPUT_RECORD_H

#include "core/base/text.h"
#include "formats/text/json_in.h"

#define DN_RECORD_FILE ".dunnage-files.json"

#define DN_MARK "written by Dunnage"
#define DN_SEAL DN_MARK ", checksum "
#define DN_BLANK_SEAL DN_SEAL "xxxxxxxx" /* filled in at the commit */

enum {
    DN_SEAL_DIGITS = 8
};

/* It must live outside dn_run and be given to dn_record_close after it. */
typedef struct dn_record {
    int folder; /* a descriptor */
    bool is_damaged;
    dn_json_file json;
    struct json_t *files; /* a name's value is the command, a space and the checksum */
    int reading;          /* a descriptor, or -1 */
} dn_record;

/* A record that is absent or damaged lists nothing. One of a later version fails. */
void dn_record_open(dn_context *context, dn_record *record, int folder, const char *folder_path);
void dn_record_close(dn_record *record);

/* Returns the CRC-32 and the length, or NULL if it is not a readable file. It skips carriage returns before
 * line feeds, a seal's digits, and a report's timings, so that it is the same on every run. */
const char *dn_checksum_of(dn_context *context, dn_record *record, const char *path);

/* The first two return NULL if the name is not listed. */
const char *dn_record_command(dn_context *context, const dn_record *record, const char *name);
const char *dn_record_checksum(dn_context *context, const dn_record *record, const char *name);
dn_texts dn_record_names(dn_context *context, const dn_record *record, const char *command);
bool dn_record_is_unedited(dn_context *context, dn_record *record, const char *name);

/* Lists the name with the checksum of the file at `path`, or as edited if that is NULL. */
void dn_record_add(dn_context *context, dn_record *record, const char *name, const char *command,
                   const char *path);
void dn_record_drop(dn_context *context, dn_record *record, const char *name);

void dn_put_record(dn_writer *out, const dn_record *record);

#endif
