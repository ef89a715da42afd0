/* Unpacks the parts of a 3MF's ZIP archive, with minizip. */
#ifndef DN_FORMATS_MESH_ZIP_H
#define DN_FORMATS_MESH_ZIP_H

#include "formats/mesh/xml.h"

typedef struct dn_zip_part {
    char *name;
    uint64_t offset, size; /* in the directory; unpacked */
    void *user_data;       /* what a reader has made of it */
} dn_zip_part;

typedef struct dn_zip {
    dn_reader *reader;
    DN_LIST(dn_zip_part) parts; /* by name */
    uint64_t unpacked;          /* bytes so far */
    dn_xml_arena arena;
} dn_zip;

dn_zip dn_open_zip(dn_reader *reader);
void dn_close_zip(dn_zip *zip);
void dn_end_zip(dn_read_handles *handles);

/* Finds a part by its URI from the package's root, in any case. Returns NULL if there is none. */
dn_zip_part *dn_find_part(dn_zip *zip, const char *uri);

/* `keeps` and `user` are those of dn_xml_source. */
dn_xml_element *dn_read_part(dn_zip *zip, const dn_zip_part *part,
                             bool (*keeps)(void *, const dn_xml_element *), void *user);

#endif
