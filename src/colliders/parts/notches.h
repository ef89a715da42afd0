/* Detects open-ended slots in a height map. */
#ifndef DN_COLLIDERS_PARTS_NOTCHES_H
#define DN_COLLIDERS_PARTS_NOTCHES_H

#include "colliders/parts/candidate.h"
#include "colliders/parts/grid.h"

void dn_find_notches(dn_context *context, const dn_body *body, const dn_view *view, dn_findings *found);

#endif
