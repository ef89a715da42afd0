/* The XML, references and numbers of a COLLADA file, as exporters write them. */
#ifndef DN_FORMATS_MESH_DAE_TEXT_H
#define DN_FORMATS_MESH_DAE_TEXT_H

#include "formats/mesh/assembly.h"
#include "formats/mesh/text.h"
#include "formats/mesh/xml.h"

typedef struct dn_dae_key {
    const char *kind; /* the element's name, for its id; "sid" or "name" for those of a node */
    const char *text;
    dn_xml_element *element;
    int order;
} dn_dae_key;

typedef struct dn_dae {
    dn_reader *reader;
    dn_xml_arena arena;
    dn_xml_element *root;
    DN_LIST(dn_dae_key) keys; /* sorted */
    dn_assembly assembly;
    long comma_line; /* of the first decimal comma, or 0 */
} dn_dae;

typedef DN_LIST(double) dn_dae_numbers;
typedef DN_LIST(uint32_t) dn_dae_indices;

/* Takes what `format` takes. */
#define DN_REFUSE_AT(dae, element, format, ...)                                                              \
    DN_REFUSE((dae)->reader, "line %ld: " format, (element)->line, __VA_ARGS__)

/* Fills `root` and `keys`. */
void dn_open_dae(dn_dae *dae);

/* Returns the first key that matches, or NULL. The others follow it. */
const dn_dae_key *dn_dae_find(const dn_dae *dae, const char *kind, const char *text);

/* Both return the element of that kind which a URL names. If there is none, the first returns NULL and the
 * second fails. */
dn_xml_element *dn_dae_look_up(const dn_dae *dae, const char *kind, const char *url);
dn_xml_element *dn_dae_follow(const dn_dae *dae, const dn_xml_element *from, const char *attribute,
                              const char *kind);

/* These return the <input> with that semantic, which must exist, and the <source> that it names. */
dn_xml_element *dn_dae_input(const dn_dae *dae, const dn_xml_element *parent, const char *semantic);
dn_xml_element *dn_dae_source(const dn_dae *dae, const dn_xml_element *parent, const char *semantic);

uint32_t dn_dae_integer(const dn_dae *dae, const dn_xml_element *element, const char *name,
                        uint32_t otherwise);

/* Returns how many indices one corner or one influence takes, from the offsets of the <input>s. */
size_t dn_dae_stride(const dn_dae *dae, const dn_xml_element *parent);

/* Both parse the text of an element, which may be NULL. Indices replace what the list held, and -1 becomes
 * UINT32_MAX. */
dn_dae_numbers dn_dae_read_numbers(dn_dae *dae, const dn_xml_element *element);
void dn_dae_read_indices(const dn_dae *dae, const dn_xml_element *element, dn_dae_indices *indices);

/* Returns the first `width` numbers of each element of a <source>. */
dn_dae_numbers dn_dae_read_source(dn_dae *dae, const dn_xml_element *source, size_t width);

#endif
