/* What slicers say of a 3MF's meshes. They store the regions that only change how an object is printed,
 * and those that are cut out of it, as meshes like any other. */
#ifndef DN_FORMATS_MESH_SLICER_H
#define DN_FORMATS_MESH_SLICER_H

#include "formats/mesh/zip.h"

/* The <config> of PrusaSlicer or of Bambu Studio, or NULL. It has an <object> for those of the root model. */
dn_xml_element *dn_read_slicer_settings(dn_zip *zip);

/* Of an <object>, <volume> or <part> of those, which may be NULL. Empty if it has none. */
const char *dn_slicer_name(const dn_xml_element *settings);

/* Whether a <volume> or <part> is printed. Refuses a negative one. */
bool dn_slicer_volume_is_solid(dn_reader *reader, const dn_xml_element *volume);

/* Cura says so in the model's own <object>. */
bool dn_cura_object_is_solid(const dn_xml_element *object);

#endif
