/* Picks single values out of XML text that ends with a zero. It is no parser: assimp reads the rest. */
#ifndef DN_IO_READ_XML_H
#define DN_IO_READ_XML_H

#include "io/read_text.h"

#define DN_XML_BLANKS " \t\r\n"

/* What follows the name in the first such opening tag, or NULL. `tag` starts with its "<". */
const char *dn_xml_find_tag(const char *text, const char *end, const char *tag);

/* Of the tag found `at`. Its text is NULL if there is no such tag or attribute. */
dn_word dn_xml_attribute(const char *at, const char *name);

/* A copy in UTF-8, with references such as &amp; replaced. */
char *dn_xml_copy_text(dn_reader *reader, dn_word word);

#endif
