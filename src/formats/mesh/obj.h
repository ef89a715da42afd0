/* Reads Wavefront OBJ. Faces are triangulated last, since one may name a vertex that comes later. */
#ifndef DN_FORMATS_MESH_OBJ_H
#define DN_FORMATS_MESH_OBJ_H

#include "formats/mesh/soup.h"

void dn_read_obj(dn_reader *reader);

#endif
