/* Polygon triangulation, by a fan where that fits, and otherwise by ear clipping. */
#ifndef DN_FORMATS_MESH_POLYGON_H
#define DN_FORMATS_MESH_POLYGON_H

#include "formats/mesh/soup.h"

/* The polygon may be concave. Its corners index `vertices`. */
void dn_reader_add_polygon(dn_reader *reader, const uint32_t *corners, int count);

#endif
