/* Reads the scene of a glTF or GLB file, as a viewer shows it before any animation: morphed, skinned, and
 * with every instance. */
#ifndef DN_FORMATS_MESH_GLTF_H
#define DN_FORMATS_MESH_GLTF_H

#include "formats/mesh/soup.h"

void dn_read_gltf(dn_reader *reader);

#endif
