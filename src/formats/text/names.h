/* Users' names, made fit for the places where they are written. The results live in the context. */
#ifndef DN_FORMATS_TEXT_NAMES_H
#define DN_FORMATS_TEXT_NAMES_H

#include "core/base/context.h"

/* Valid UTF-8: a stray byte is taken as Latin-1. */
char *dn_name_as_utf8(dn_context *context, const char *name);

/* Whether a well-formed sequence is a control, a line or paragraph separator, or forbidden in XML. */
bool dn_is_unprintable(const unsigned char *c);

/* Valid UTF-8 on one line, without what XML or a terminal cannot hold. A label is also short. */
char *dn_name_as_line(dn_context *context, const char *name);
char *dn_name_as_label(dn_context *context, const char *name);

/* A short ASCII identifier, good as a file name anywhere and as a USD prim; `fallback` if none is left. */
char *dn_name_as_identifier(dn_context *context, const char *name, const char *fallback);

/* A label for a quoted XML attribute, and for a quoted JSON or USD string. */
char *dn_escape_xml(dn_context *context, const char *label);
char *dn_escape_string(dn_context *context, const char *text);

/* The name without its folder and last extension. */
char *dn_path_stem(dn_context *context, const char *path);

/* The end of a message about an unknown word: the nearest known one or, if none is near, all. */
char *dn_suggest(dn_context *context, const char *word, const char *const *known, int count);

#endif
