/* Reads the points of each convex hull from another tool's file or folder (dn_collider_read). */
#ifndef DN_FORMATS_MESH_HULLS_H
#define DN_FORMATS_MESH_HULLS_H

#include "core/base/text.h"
#include "formats/mesh/soup.h"

/* Returns the paths of a folder's mesh files, in the order of their names, or none if it is no folder. */
dn_texts dn_list_hull_files(dn_context *context, dn_read_handles *handles, const char *folder);

#endif
