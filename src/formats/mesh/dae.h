/* Reads the visual scene of a COLLADA 1.4 or 1.5 file, as it stands before any animation. */
#ifndef DN_FORMATS_MESH_DAE_H
#define DN_FORMATS_MESH_DAE_H

#include "formats/mesh/soup.h"

void dn_read_dae(dn_reader *reader);

#endif
