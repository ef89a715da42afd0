/* Detects the shallow recesses of trays, plates and lids. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_RECESS_H
#define DN_COLLIDERS_VERIFY_RECESS_H

#include "core/geometry/free_space.h"

/* Returns, for each triangle in the floor of a wide recess, a tolerance finer than `tolerance`, and else 0.
 * Returns NULL if there is no such triangle. */
double *dn_recess_tolerances(dn_context *context, const dn_space *space, double tolerance);

#endif
