/* Detects through holes, loops and closed slots in a height map. */
#ifndef DN_COLLIDERS_PARTS_THROUGH_HOLES_H
#define DN_COLLIDERS_PARTS_THROUGH_HOLES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

/* Loops with their handles, through holes and closed slots. Appends to `better_views` the axes of the rings
 * that this view sees at a slant. */
void dn_find_passages(dn_context *context, const dn_body *body, const dn_view *view, dn_findings *found,
                      dn_point_list *better_views);

#endif
