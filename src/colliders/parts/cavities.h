/* Detects concavities in a height map. */
#ifndef DN_COLLIDERS_PARTS_CAVITIES_H
#define DN_COLLIDERS_PARTS_CAVITIES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

/* Containers, blind holes and grooves that open towards `side`, 1 or -1, of the view. */
void dn_find_hollows(dn_context *context, const dn_body *body, const dn_view *view, int side,
                     dn_findings *found);

#endif
