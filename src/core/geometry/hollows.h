/* Finds the hollows that no ball of a given radius can enter. Coordinates are those of a dn_space. */
#ifndef DN_CORE_GEOMETRY_HOLLOWS_H
#define DN_CORE_GEOMETRY_HOLLOWS_H

#include "core/geometry/gaps.h"
#include "core/geometry/rounded_hull.h"

/* Returns the hollows wider than a ball of radius `least` that lie behind necks narrower than one of `most`,
 * or NULL if there are none. Those that meet one of the `reserved` solids are left out. */
dn_octree *dn_find_hollows(dn_context *context, const dn_space *space, double least, double most,
                           const dn_rounded_hulls *reserved);

#endif
