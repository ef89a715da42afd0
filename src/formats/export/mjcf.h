/* Writes MJCF for MuJoCo. Each element states whatever a host model's defaults could change in its shape or
 * mass. */
#ifndef DN_FORMATS_EXPORT_MJCF_H
#define DN_FORMATS_EXPORT_MJCF_H

#include "formats/export/types.h"

void dn_put_mjcf(dn_writer *out, const dn_asset *asset);

#endif
