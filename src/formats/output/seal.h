/* A seal is a checksum embedded in a file, which shows that it is unedited, wherever it was copied. JSON, CSV
 * and PNG have no place for one, so a comment at the end of the set's page lists theirs. */
#ifndef DN_FORMATS_OUTPUT_SEAL_H
#define DN_FORMATS_OUTPUT_SEAL_H

#include "formats/output/record.h"

#define DN_PAGE_FILE "report.html"

enum {
    DN_EXCERPT_BYTES = 1024
};

typedef struct dn_excerpt {
    char text[DN_EXCERPT_BYTES];
} dn_excerpt;

/* Returns the start of a file, padded with zeros. It is empty unless that is a readable regular file. */
dn_excerpt dn_head_of(const dn_record *record, const char *path);

/* Returns whether the file has a seal, whole or broken, or the command's page lists it. A page must be the
 * command's. */
bool dn_is_sealed(dn_context *context, const dn_record *record, const char *command, const char *name);
bool dn_seal_holds(dn_context *context, dn_record *record, const char *command, const char *name);

/* Fills in the blank seal of a file, if it has one. Returns false, with errno set, on failure. */
bool dn_seal(dn_context *context, dn_record *record, const char *path);

/* Leaves a file in memory, which belongs to no folder, with its mark alone. */
void dn_drop_blank_seal(dn_writer *file);

bool dn_has_blank_seal(const dn_record *record, const char *path);

/* Adds to a page the record's checksums of those names that need it. Returns false, with errno set, on
 * failure. */
bool dn_list_in_page(dn_context *context, dn_record *record, const char *command, dn_texts names,
                     const char *path);

#endif
