/* Corrects mass properties where solids overlap. */
#ifndef DN_CORE_GEOMETRY_MASS_OVERLAP_H
#define DN_CORE_GEOMETRY_MASS_OVERLAP_H

#include "core/geometry/mass_moments.h"
#include "core/geometry/ray_crossings.h"

/* Returns what to add to the surface's summed moments, of volume `volume`, so that each point with a
 * positive winding number counts once and no other counts. */
dn_moments dn_overlap_correction(dn_context *context, dn_surface_view surface, double volume);

#endif
