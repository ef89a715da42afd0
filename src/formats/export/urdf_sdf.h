/* Writes URDF and SDFormat. */
#ifndef DN_FORMATS_EXPORT_URDF_SDF_H
#define DN_FORMATS_EXPORT_URDF_SDF_H

#include "formats/export/types.h"

#define DN_XML_PROLOGUE                                                                                      \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " DN_BLANK_SEAL "; metres, kilograms, z up -->\n"

void dn_put_xml_attribute(dn_writer *out, const char *name, const double *values, int count);

void dn_put_urdf(dn_writer *out, const dn_asset *asset);
void dn_put_sdf(dn_writer *out, const dn_asset *asset);

#endif
