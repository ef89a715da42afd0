/* Reads binary and ASCII STL. Stored normals are ignored: the winding order gives the orientation. */
#ifndef DN_FORMATS_MESH_STL_H
#define DN_FORMATS_MESH_STL_H

#include "formats/mesh/soup.h"

bool dn_is_binary_stl(const dn_reader *reader);
void dn_read_stl(dn_reader *reader);

#endif
