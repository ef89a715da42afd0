/* Detects the shallow recesses of trays, plates and lids. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_RECESS_H
#define DN_COLLIDERS_VERIFY_RECESS_H

#include "core/geometry/free_space.h"

/* Returns, for each triangle, the depth of the wide recess whose floor it is in, or 0. Returns NULL if no
 * recess is shallower than `max_depth`. */
double *dn_find_recess_depths(dn_context *context, const dn_space *space, double max_depth);

#endif
