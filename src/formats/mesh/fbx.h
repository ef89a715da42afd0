/* Reads FBX through assimp, and takes the unit and the up axis from its settings. */
#ifndef DN_FORMATS_MESH_FBX_H
#define DN_FORMATS_MESH_FBX_H

#include "formats/mesh/soup.h"

void dn_read_fbx(dn_reader *reader);

#endif
