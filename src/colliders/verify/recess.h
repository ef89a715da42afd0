/* The shallow hollows of trays, plates and lids. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_VERIFY_RECESS_H
#define DN_COLLIDERS_VERIFY_RECESS_H

#include "core/geometry/free_space.h"

/* For each triangle, the depth of the wide recess whose floor it is in, or 0. NULL if there is no recess
 * shallower than `deepest`. */
double *dn_find_recess_depths(dn_context *context, const dn_space *space, double deepest);

#endif
