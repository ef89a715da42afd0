/* Turns the annotations that a user painted on an image of the object into interactions. */
#ifndef DN_COLLIDERS_IMAGE_REFERENCE_H
#define DN_COLLIDERS_IMAGE_REFERENCE_H

#include "colliders/parts/image.h"
#include "colliders/task/plan.h"

/* Appends to the plan. An image that does not match the mesh adds a warning and no interaction. */
void dn_plan_from_image(dn_context *context, dn_subject *subject, const dn_image *image, const char *name,
                        dn_plan *plan);

#endif
