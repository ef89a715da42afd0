/* Fits a convex polytope of safe wrenches inside the failure boundary. */
#ifndef DN_STUDY_ENVELOPE_POLYTOPE_H
#define DN_STUDY_ENVELOPE_POLYTOPE_H

#include "study/envelope/rig.h"

/* Fills the map's polytope, once its rays are known. The rough rig shapes it, and the other verifies it. */
void dn_fit_polytope(dn_context *context, const dn_envelope_rig *rig, const dn_envelope_rig *rough,
                     dn_envelope_map *map);

#endif
