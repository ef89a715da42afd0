/* The results of `parts`, and the writer of parts.json. */
#ifndef DN_REPORT_PARTS_FILE_H
#define DN_REPORT_PARTS_FILE_H

#include <dunnage/mesh_file.h>

#include "formats/text/writer.h"
#include "report/part_views.h"

typedef struct dn_part_listing {
    const char *path;
    dn_mesh_file_info file;
    dn_part_catalogue catalogue;
    dn_aabb *named_boxes; /* round each of the file's parts */
} dn_part_listing;

/* Tests whether one of the file's parts has a name and triangles. */
bool dn_is_named_part(const dn_part_listing *self, int part);

const char *dn_view_file(dn_context *context, const char *name);
void dn_put_part_listing(dn_writer *writer, const dn_part_listing *self);

#endif
