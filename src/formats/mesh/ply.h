/* Reads PLY: ASCII, or binary in either byte order. */
#ifndef DN_FORMATS_MESH_PLY_H
#define DN_FORMATS_MESH_PLY_H

#include "formats/mesh/soup.h"

void dn_read_ply(dn_reader *reader);

#endif
