/* Decodes a glTF's Draco meshes. Draco has no C interface, so assimp is given a GLB of those alone. */
#ifndef DN_FORMATS_MESH_DRACO_H
#define DN_FORMATS_MESH_DRACO_H

#include "formats/mesh/gltf_data.h"

/* Returns whether the primitive has positions, and only in Draco's form. */
bool dn_needs_draco(const dn_gltf *gltf, const json_t *primitive);

/* Returns a soup for each such primitive of each mesh, in their order. `firsts` gets the place of each
 * mesh's first. */
dn_soup **dn_decode_draco(dn_gltf *gltf, dn_assembly *assembly, int *firsts);

#endif
