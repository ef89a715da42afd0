/* The size limits of a mesh file. Counts are checked before the work that they would cost. */
#ifndef DN_FORMATS_MESH_LIMITS_H
#define DN_FORMATS_MESH_LIMITS_H

#include "formats/mesh/soup.h"

enum {
    DN_MAX_MESH_BYTES = 1 << 30,
    DN_MAX_NODES = 1000000, /* with each instance counted */
    DN_MAX_NODE_DEPTH = 500,
    DN_MAX_PART_NAME_BYTES = 1023 /* bytes that a node gives each of its instances */
};

/* Each fails if its count is past a limit. */
void dn_check_triangle_count(dn_reader *reader, double count);
void dn_check_vertex_count(dn_reader *reader, double count);
void dn_check_nodes(dn_reader *reader, double count, int depth);
void dn_check_file_bytes(dn_reader *reader, size_t bytes);

/* Checks a large file's counts without loading it. */
void dn_prescan_mesh_file(dn_reader *reader, size_t size);

#endif
