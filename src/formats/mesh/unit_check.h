/* A plausibility check on the size of a mesh whose unit is not stated, and so is taken as the metre. */
#ifndef DN_FORMATS_MESH_UNIT_CHECK_H
#define DN_FORMATS_MESH_UNIT_CHECK_H

#include "core/base/context.h"

/* Both are in metres. A loaded pallet is within the first, and a shipping container within the second. */
#define DN_SUSPECT_MESH_LENGTH 2.5
#define DN_MAX_UNITLESS_MESH_LENGTH 15.0

/* Fails if the longest side is absurd, with the units that would fit. `option` states a unit that follows it,
 * as "--units " does. */
void dn_check_unitless_length(dn_context *context, const char *name, double length, const char *option);

#endif
