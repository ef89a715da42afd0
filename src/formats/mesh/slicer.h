/* Reads the metadata that slicers add to a 3MF. They store modifier volumes, which only change how an object
 * is printed, and negative volumes as meshes like any other. */
#ifndef DN_FORMATS_MESH_SLICER_H
#define DN_FORMATS_MESH_SLICER_H

#include "formats/mesh/zip.h"

/* Returns the <config> of PrusaSlicer or of Bambu Studio, or NULL. It has an <object> for those of the root
 * model. */
dn_xml_element *dn_read_slicer_settings(dn_zip *zip);

/* Returns the name of such an <object>, <volume> or <part>, or "" if it has none or is NULL. */
const char *dn_slicer_name(const dn_xml_element *settings);

/* Returns whether a <volume> or <part> is printed. Refuses a negative one. */
bool dn_slicer_volume_is_solid(dn_reader *reader, const dn_xml_element *volume);

/* Cura states this in the model's own <object>. */
bool dn_cura_object_is_solid(const dn_xml_element *object);

#endif
