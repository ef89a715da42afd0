/* Sanitizes and escapes users' names for the formats that they are written in. The results live in the
 * context. */
#ifndef DN_FORMATS_TEXT_NAMES_H
#define DN_FORMATS_TEXT_NAMES_H

#include "core/base/context.h"

/* Returns valid UTF-8. A stray byte is taken as Latin-1. */
char *dn_name_as_utf8(dn_context *context, const char *name);

/* Returns whether a well-formed sequence is a control, a line or paragraph separator, or forbidden in XML. */
bool dn_is_unprintable(const unsigned char *c);

/* Both return valid UTF-8 on one line, without what XML or a terminal cannot hold. A label is also short. */
char *dn_name_as_line(dn_context *context, const char *name);
char *dn_name_as_label(dn_context *context, const char *name);

/* Returns a short ASCII identifier, valid as a file name and as a USD prim, or `fallback` if nothing is
 * left. */
char *dn_name_as_identifier(dn_context *context, const char *name, const char *fallback);

/* These escape a label for a quoted XML attribute, and for a quoted JSON or USD string. */
char *dn_escape_xml(dn_context *context, const char *label);
char *dn_escape_string(dn_context *context, const char *text);

/* Returns the length of a path up to and with its last slash. */
int dn_folder_length(const char *path);

/* Returns the name without its folder and last extension. */
char *dn_path_stem(dn_context *context, const char *path);

/* Returns the end of a message about an unknown word: the nearest known one or, if none is near, all. */
char *dn_suggest(dn_context *context, const char *word, const char *const *known, int count);

/* Returns the word's index. Otherwise it fails with "`place`: there is no `kind` ...". */
int dn_find_word(dn_context *context, const char *place, const char *kind, const char *word,
                 const char *const *known, int count);

#endif
