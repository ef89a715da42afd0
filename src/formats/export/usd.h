/* Writes one self-contained USD layer: a rigid body, with the visual mesh and the hulls as its children. */
#ifndef DN_FORMATS_EXPORT_USD_H
#define DN_FORMATS_EXPORT_USD_H

#include "formats/export/types.h"

void dn_put_usda(dn_writer *out, const dn_asset *asset);

#endif
