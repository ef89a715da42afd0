/* Reads the triangles of a COLLADA <geometry>. */
#ifndef DN_FORMATS_MESH_DAE_MESH_H
#define DN_FORMATS_MESH_DAE_MESH_H

#include "formats/mesh/dae_text.h"

const dn_soup *dn_dae_geometry(dn_dae *dae, dn_xml_element *geometry);

#endif
