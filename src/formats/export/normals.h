/* Computes the vertex normals that Drake's renderer demands of the visual mesh. */
#ifndef DN_FORMATS_EXPORT_NORMALS_H
#define DN_FORMATS_EXPORT_NORMALS_H

#include "formats/export/types.h"

/* Writes the normals and faces of an OBJ file's only object. */
void dn_put_obj_shaded_faces(dn_writer *out, const dn_asset_shape *shape);

#endif
