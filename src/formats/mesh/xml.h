/* Parses an XML document into a DOM tree, with expat. */
#ifndef DN_FORMATS_MESH_XML_H
#define DN_FORMATS_MESH_XML_H

#include "formats/mesh/soup.h"

#include <string.h>

#define DN_XML_BLANKS " \t\r\n"

typedef struct dn_xml_element {
    const char *name;       /* without its prefix */
    const char *attributes; /* names and values in turn, each with its zero, up to an empty name */
    const char *text;       /* what comes before its first child */
    struct dn_xml_element *parent, *child, *next;
    void *user_data; /* what a reader has made of it */
    long line;
} dn_xml_element;

/* An arena holds any number of trees. A zeroed one is empty. */
typedef struct dn_xml_arena {
    DN_LIST(char *) blocks;
    char *free;
    size_t room;
    int element_count;
} dn_xml_arena;

typedef struct dn_xml_source {
    const char *title;                                    /* starts a message, as in "3D/a.model, " */
    size_t (*read)(void *user, char *bytes, size_t room); /* 0 at the end */
    /* Sees each element below the root as it opens. Unless it returns true, that element is left out with
     * all that is in it, and its strings do not last. */
    bool (*keeps)(void *user, const dn_xml_element *element);
    void *user;
} dn_xml_source;

/* Returns the root. */
dn_xml_element *dn_parse_xml(dn_reader *reader, dn_xml_arena *arena, dn_xml_source source);
void dn_release_xml_arena(dn_reader *reader, dn_xml_arena *arena);
void dn_end_xml(dn_read_handles *handles);

static inline bool dn_is_named(const dn_xml_element *element, const char *name)
{
    return strcmp(element->name, name) == 0;
}

/* These return the first element with that name from `element` on, or among the children of `parent`. Either
 * may be NULL. */
dn_xml_element *dn_next_named(dn_xml_element *element, const char *name);
dn_xml_element *dn_child_named(const dn_xml_element *parent, const char *name);

#define DN_EACH_CHILD(item, parent, name)                                                                    \
    for (dn_xml_element * (item) = dn_child_named(parent, name); (item);                                     \
         (item) = dn_next_named((item)->next, name))

/* Returns "" if the attribute is absent, or `element` is NULL. A name such as ":path" takes any prefix. */
const char *dn_attribute(const dn_xml_element *element, const char *name);

/* Returns whether an attribute has this value, in any case. */
bool dn_attribute_is(const dn_xml_element *element, const char *name, const char *value);

/* Reads a whole number below 2^32, with any blanks round it. Returns their end, or NULL. */
const char *dn_parse_index(const char *text, uint32_t *index);

#endif
