/* The convex parts of a component with few flat faces, bounded by the planes of those faces.
 *
 * A part starts as all of space round a point just under the surface, and is cut by the nearest face that
 * reaches into it until none does. Parts are as large as they can be, so they overlap. Coordinates are of
 * about unit size. */
#ifndef DN_CORE_GEOMETRY_CONVEX_PARTS_H
#define DN_CORE_GEOMETRY_CONVEX_PARTS_H

#include "core/geometry/packed.h"
#include "core/geometry/triangle.h"

/* Faces that are this close to a plane lie in it. Covers coordinates saved with six digits. */
#define DN_FLATNESS 5e-5

typedef DN_LIST(dn_point_list) dn_point_lists;

/* Appends the corners of each part. The triangles face outward. False if over `most` parts are needed. */
bool dn_find_convex_parts(dn_context *context, const dn_triangle *triangles, int count, int most,
                          dn_point_lists *parts);

/* Appends the corners of the triangles in each plane, for a component that has no inside. */
bool dn_find_flat_parts(dn_context *context, const dn_triangle *triangles, int count, int most,
                        dn_point_lists *parts);

void dn_point_lists_release(dn_context *context, dn_point_lists *lists);

#endif
